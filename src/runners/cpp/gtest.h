/* gtest.h: what other runners need to know about a GoogleTest program that they start. */
#ifndef RUNNERS_CPP_GTEST_H
#define RUNNERS_CPP_GTEST_H

/* Variables that make it run less than it was asked to. Ends in NULL. */
extern const char *const gtest_narrowing_variables[];

/* Names a file that it creates when it starts, and removes only if it reaches its end. */
#define GTEST_EXIT_FILE_VARIABLE "TEST_PREMATURE_EXIT_FILE"

#endif
