from ascsim.cli import main

main()
