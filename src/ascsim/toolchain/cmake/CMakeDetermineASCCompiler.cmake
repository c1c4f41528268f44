get_filename_component(CMAKE_ASC_COMPILER "${CMAKE_CURRENT_LIST_DIR}/../../../bin/bisheng" ABSOLUTE)
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
if(NOT CMAKE_AR)
    find_program(CMAKE_AR ar)
endif()
configure_file("${CMAKE_CURRENT_LIST_DIR}/CMakeASCCompiler.cmake.in"
               "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" @ONLY)
