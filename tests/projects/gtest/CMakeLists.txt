cmake_minimum_required(VERSION 3.16)
project(sample CXX)
add_executable(tests tests.cpp more.cpp)
target_link_libraries(tests gtest pthread)
