namespace ascsim {
int Serve(char** arguments);  // runtime/core/worker.cpp
}

int main(int, char** arguments) { return ascsim::Serve(arguments + 1); }
