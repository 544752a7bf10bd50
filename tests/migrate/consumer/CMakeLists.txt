cmake_minimum_required(VERSION 3.16)
project(Consumer C)

find_package(Ferry REQUIRED COMPONENTS migrate)
add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE Ferry::migrate)
