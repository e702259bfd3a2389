/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The command line. A command declares each option with the variable that it sets, and then calls
 * options_parse() once. An option that takes a value may come only once, unless it adds up.
 */
#pragma once

#include "base/memory.h"

/* Gets the @value of the option @name, or NULL for none. It refuses one with usage_fail(). */
typedef void option_reader(void *target, const char *name, char *value);

/* The functions below fill it in. Their callers may then set the first three. */
struct command_option {
	char letter; /* of its short form, or 0 */
	bool adds_up;
	bool value_is_optional;

	const char *name;
	const char *value; /* as the help calls it; NULL if it takes none */
	const char *help;  /* NULL hides the option */
	option_reader *read;
	void *target;
	uint64_t most;	      /* of a count */
	const char *examples; /* of a duration */
	bool is_given;
};

/* Each result lasts until the next option is declared. */
struct command_option *option_call(const char *name, const char *value, option_reader *read,
				   void *target, const char *help);
struct command_option *option_flag(const char *name, bool *flag, const char *help);
struct command_option *option_text(const char *name, const char *value, const char **text,
				   const char *help);
void option_count(const char *name, const char *value, uint64_t *count, uint64_t most,
		  const char *help);
void option_duration(const char *name, uint64_t *nanoseconds, const char *examples,
		     const char *help);

/* Passes each argument to @read as well, with no name, in its place among the options. */
void options_read_arguments(option_reader *read, void *target);

/* The arguments of a command, without its options. They last as long as the process. */
struct operands {
	char **at;
	int count;
};

/*
 * @synopsis and @doc are argp's args_doc and doc. With a NULL @synopsis, any argument is refused;
 * an empty one leaves that to the caller. Exits after --help or a mistake.
 */
struct operands options_parse(int argc, char **argv, const char *synopsis, const char *doc);

/* Each says what is wrong with the command line, points to --help, and exits. */
void usage_fail(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));
void usage_fail_with_synopsis(void) __attribute__((noreturn));

/* As count_parse(), but it calls usage_fail(). */
uint64_t count_argument(const char *text, uint64_t most);
