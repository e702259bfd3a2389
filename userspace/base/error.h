/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Errors as values. A function that can fail takes a struct error from its caller, puts the cause
 * there and returns -1. The caller decides what the user sees. Below report/, only what ends the
 * process prints: die(), and --help or a mistake in base/options.h.
 */
#pragma once

#include <stdint.h>

#include "base/text.h"

/* The same convention as grep's. */
enum exit_status {
	EXIT_OK = 0,
	EXIT_NOT_BLOCKED = 1,
	EXIT_CHECK_FAILED = 1,
	EXIT_ERROR = 2,
};

#define ERROR_BYTES 8192

enum notice {
	NOTICE_FAILURE,
	NOTICE_WARNING,
	NOTICE_RESULT, /* what was done, such as "attached to eth0" */
};

/* All zero has no listener: it keeps the last cause, and prints nothing. */
struct error {
	/* Called for each notice at once, since a long job goes on after one part has failed. */
	void (*listen)(struct error *error, enum notice notice, const char *text);
	/* Hears how much of the file @name has been read, and then of a NULL @name. */
	void (*progress)(const char *name, uint64_t bytes);
	char cause[ERROR_BYTES]; /* of the last failure */
};

/* @format may use %m, and errno stays as it is. An argument may be the cause so far. */
void error_note(struct error *error, enum notice notice, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#define error_set(error, ...) error_note(error, NOTICE_FAILURE, __VA_ARGS__)
#define error_warn(error, ...) error_note(error, NOTICE_WARNING, __VA_ARGS__)
#define error_inform(error, ...) error_note(error, NOTICE_RESULT, __VA_ARGS__)

/* error_set(), then -1. */
#define error_fail(error, ...) (error_set(error, __VA_ARGS__), -1)

/* Ends the process, where there is no memory to go on with. */
void die(const char *cause) __attribute__((noreturn));
