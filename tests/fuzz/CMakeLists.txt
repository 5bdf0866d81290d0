# Each file NAME.c is a libFuzzer program, build/tests/fuzz/NAME.

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_executable(fuzz_${name} ${source})
    target_link_libraries(fuzz_${name} PRIVATE $<IF:$<STREQUAL:${name},npy>,gpucl_command,gpucl_internal>)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
