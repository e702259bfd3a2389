// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/options.h"

#include <err.h>
#include <limits.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"

/* A flag of our own copy of an option: it has come already. */
#define OPTION_GIVEN 0x200

/*
 * Appends the options of @argp and its children. Their keys may clash, so long ones get new keys.
 */
static void flatten(struct vec *all, const struct argp *argp) /* NOLINT(misc-no-recursion) */
{
	for (const struct argp_option *option = argp->options; option && option->name; option++) {
		struct argp_option *copy = vec_push(all, struct argp_option);

		*copy = *option;
		if (option->key > UCHAR_MAX)
			copy->key = UCHAR_MAX + (int)all->count;
	}
	for (const struct argp_child *child = argp->children; child && child->argp; child++)
		flatten(all, child->argp);
}

static error_t refuse_repeat(int key, char *argument, struct argp_state *state)
{
	(void)argument;
	for (struct argp_option *option = state->input; option->name; option++) {
		if (option->key != key || !option->arg || option->flags & OPTION_ADDS_UP)
			continue;
		if (option->flags & OPTION_GIVEN)
			errx(EXIT_ERROR, "--%s is given twice, and takes only one %s", option->name,
			     option->arg);
		option->flags |= OPTION_GIVEN;
	}
	return 0;
}

/* A first pass over @argv. It reorders nothing, and leaves other mistakes to the real one. */
static void refuse_repeats(const struct argp *argp, int argc, char **argv)
{
	AUTO_VEC struct vec all = { 0 };
	struct argp flat = { .parser = refuse_repeat };

	flatten(&all, argp);
	*vec_push(&all, struct argp_option) = (struct argp_option){ 0 };
	flat.options = all.items;
	argp_parse(&flat, argc, argv, ARGP_SILENT | ARGP_IN_ORDER, NULL, all.items);
}

void options_parse(const struct argp *argp, int argc, char **argv, unsigned int flags, int *first,
		   void *input)
{
	argp_err_exit_status = EXIT_ERROR;
	refuse_repeats(argp, argc, argv);
	argp_parse(argp, argc, argv, flags, first, input);
}
