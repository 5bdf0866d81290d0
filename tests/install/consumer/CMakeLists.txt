# A user's project. It fetches gpucl from the git URL in REPOSITORY, or else finds it installed.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(gpucl GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${TAG})
    FetchContent_MakeAvailable(gpucl)
    if(TARGET gpucl OR TARGET test_base)
        message(FATAL_ERROR "As a subproject, gpucl is to build its library alone")
    endif()
else()
    find_package(gpucl 0.1 REQUIRED)
endif()

add_executable(shared first.c)
target_link_libraries(shared PRIVATE gpucl::gpucl)
add_executable(static first.c)
target_link_libraries(static PRIVATE gpucl::static)
