# The command takes names in UTF-8, numbers, and files that it has written. COMMAND is how it is started.

function(run)
    execute_process(COMMAND ${COMMAND} run κ.js ${ARGN} --output 2 --mode fallback
        OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
    set(output "${output}" PARENT_SCOPE)
endfunction()

file(REMOVE_RECURSE 数据)
file(MAKE_DIRECTORY 数据)
file(WRITE 数据/größe.csv "1.5\r\n-2\r\n")
file(WRITE κ.js "function (a, b, c) {\r\n return c ? a[this.thread.x] * b : 0; // é\r\n}\r\n")
run(数据/größe.csv 0.5 true -o 数据/π.npy)
run(数据/π.npy 4 true -o 数据/π.npy)
run(数据/π.npy 2 true --json)

file(GLOB names RELATIVE ${CMAKE_CURRENT_BINARY_DIR}/数据 数据/*)
if(NOT output MATCHES "^{\"result\": .6, -8.}" OR NOT names STREQUAL "größe.csv;π.npy")
    message(FATAL_ERROR "The command printed ${output} and left ${names}")
endif()
