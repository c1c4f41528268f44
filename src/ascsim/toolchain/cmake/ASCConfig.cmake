# find_package(ASC) comes before project(), and makes the ASC language available to it.
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")

function(ascendc_compile_definitions target)
    target_compile_definitions(${target} ${ARGN})
endfunction()
