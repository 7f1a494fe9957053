# Builds two of the examples against an installed manygrep.
cmake_minimum_required(VERSION 3.13)
project(manygrep_examples C)

find_package(manygrep 0.1 REQUIRED)

add_executable(find_all find_all.c)
target_link_libraries(find_all PRIVATE manygrep::manygrep)

add_executable(stream stream.c)
target_link_libraries(stream PRIVATE manygrep::static)
