cmake_minimum_required(VERSION 3.16)
project(consumer C CXX)

find_package(mxfp4_tuned 0.1 REQUIRED)

add_executable(frozen frozen.c)
target_link_libraries(frozen PRIVATE mxfp4_tuned::mxfp4_tuned)

add_library(plugin SHARED plugin.cpp)
target_link_libraries(plugin PRIVATE mxfp4_tuned::mxfp4_tuned)

add_executable(host host.c)
target_link_libraries(host PRIVATE plugin)
