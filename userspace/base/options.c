// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/options.h"

#include <argp.h>
#include <err.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/units.h"

/* The key of an option with no letter is this plus its index. */
#define FIRST_KEY 0x100

/* One option or argument, as the command line has it. */
struct given {
	const struct command_option *option;
	char *value;
};

static struct vec declared;	/* struct command_option */
static struct vec argp_options; /* struct argp_option: the same, in that order */
static struct vec arguments;	/* char * */
static struct command_option each_argument;
static struct argp argp;
static struct argp_state messages = { .root_argp = &argp };

struct command_option *option_call(const char *name, const char *value, option_reader *read,
				   void *target, const char *help)
{
	struct command_option *option = vec_push(&declared, struct command_option);

	*option = (struct command_option){
		.name = name, .value = value, .help = help, .read = read, .target = target
	};
	return option;
}

struct command_option *option_flag(const char *name, bool *flag, const char *help)
{
	return option_call(name, NULL, NULL, flag, help);
}

struct command_option *option_text(const char *name, const char *value, const char **text,
				   const char *help)
{
	return option_call(name, value, NULL, text, help);
}

void option_count(const char *name, const char *value, uint64_t *count, uint64_t most,
		  const char *help)
{
	option_call(name, value, NULL, count, help)->most = most;
}

void option_duration(const char *name, uint64_t *nanoseconds, const char *examples,
		     const char *help)
{
	option_call(name, "TIME", NULL, nanoseconds, help)->examples = examples;
}

void options_read_arguments(option_reader *read, void *target)
{
	each_argument = (struct command_option){ .read = read, .target = target };
}

void usage_fail(const char *format, ...)
{
	va_list values;
	char *text;

	va_start(values, format);
	text = must_vprintf(format, values);
	va_end(values);
	argp_error(&messages, "%s", text);
	exit(EXIT_ERROR);
}

void usage_fail_with_synopsis(void)
{
	argp_usage(&messages);
	exit(EXIT_ERROR);
}

uint64_t count_argument(const char *text, uint64_t most)
{
	uint64_t count;

	if (!count_parse(text, most, &count))
		usage_fail("\"%s\" is not a whole number from 1 to %" PRIu64, text, most);
	return count;
}

static int key_of(const struct command_option *option)
{
	const struct command_option *first = declared.items;

	return option->letter ?: FIRST_KEY + (int)(option - first);
}

static error_t collect(int key, char *value, struct argp_state *state)
{
	struct command_option *option;

	if (key == ARGP_KEY_ARG) {
		*vec_push(&arguments, char *) = value;
		if (each_argument.read)
			*vec_push(state->input, struct given) =
				(struct given){ &each_argument, value };
		return 0;
	}
	vec_for_each(option, &declared) {
		if (key_of(option) != key)
			continue;
		if (option->is_given && option->value && !option->adds_up)
			errx(EXIT_ERROR, "--%s is given twice, and takes only one %s", option->name,
			     option->value);
		option->is_given = true;
		*vec_push(state->input, struct given) = (struct given){ option, value };
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

static void apply(const struct command_option *option, char *value)
{
	if (option->read)
		option->read(option->target, option->name, value);
	else if (!option->value)
		*(bool *)option->target = true;
	else if (option->most)
		*(uint64_t *)option->target = count_argument(value, option->most);
	else if (!option->examples)
		*(const char **)option->target = value;
	else if (!duration_parse(value, option->target))
		usage_fail("--%s takes a duration such as %s", option->name, option->examples);
}

/* No value is applied until the whole line has been read, so a repeated option has no effect. */
struct operands options_parse(int argc, char **argv, const char *synopsis, const char *doc)
{
	const struct command_option *option;
	AUTO_VEC struct vec all = { 0 };
	const struct given *given;

	vec_for_each(option, &declared)
		*vec_push(&argp_options, struct argp_option) = (struct argp_option){
			.name = option->name,
			.key = key_of(option),
			.arg = option->value,
			.flags = (option->help ? 0 : OPTION_HIDDEN) |
				 (option->value_is_optional ? OPTION_ARG_OPTIONAL : 0),
			.doc = option->help,
		};
	*vec_push(&argp_options, struct argp_option) = (struct argp_option){ 0 };
	argp = (struct argp){ .options = declared.count ? argp_options.items : NULL,
			      .parser = collect,
			      .args_doc = synopsis && *synopsis ? synopsis : NULL,
			      .doc = doc };
	messages.name = basename(argv[0]);
	messages.err_stream = stderr;
	argp_err_exit_status = EXIT_ERROR;
	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &all);
	vec_for_each(given, &all)
		apply(given->option, given->value);
	if (!synopsis && arguments.count)
		usage_fail("it takes no argument such as \"%s\"", *(char **)arguments.items);
	return (struct operands){ arguments.items, (int)arguments.count };
}
