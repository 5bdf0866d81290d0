# The language, warnings and instrumentation of every target in this project.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})

add_compile_definitions(_GNU_SOURCE CL_TARGET_OPENCL_VERSION=120)

# A variable may be named after its type, as in `arena *arena`, which gcc's plain -Wshadow forbids.
set(warnings -Wall -Wextra -Wpedantic -Wconversion $<IF:$<C_COMPILER_ID:GNU>,-Wshadow=local,-Wshadow>)
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 11)
    # These object to designated initialisers, to numbers that cannot be negative, and to a local named main.
    list(APPEND warnings -Wno-missing-field-initializers -Wno-sign-conversion -Wno-main)
    # A common symbol cannot be made local to the static library.
    add_compile_options($<$<COMPILE_LANGUAGE:C>:-fno-common>)
endif()
if(GPUCL_STRICT)
    list(APPEND warnings -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${warnings};-Wstrict-prototypes;-Wmissing-prototypes>"
    "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")

if(WIN32)
    include(${CMAKE_CURRENT_LIST_DIR}/Windows.cmake)
elseif(APPLE)
    add_compile_definitions(CL_SILENCE_DEPRECATION _REENTRANT) # the second declares lgamma_r()
    # On Apple silicon a long double is a double.
    add_compile_options($<$<COMPILE_LANGUAGE:C>:-Wno-implicit-int-float-conversion>)
endif()

if(GPUCL_SANITIZE)
    add_compile_options(-fsanitize=${GPUCL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
    add_link_options(-fsanitize=${GPUCL_SANITIZE})
    add_compile_definitions(GPUCL_SANITIZED)
endif()

if(GPUCL_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
    add_link_options(-fsanitize=fuzzer-no-link)
endif()
