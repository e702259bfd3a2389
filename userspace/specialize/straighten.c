// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Lays a function out anew. A run of steps that only jumps lead to can stand after one of them. */
#include <stdlib.h>
#include <string.h>

#include "specialize/function.h"

enum mark {
	UNREACHED,
	ON_PATH,
	REACHED,
	PLACED,
};

/* Where a jump to @at ends up. No program that the verifier takes has a loop of only jumps. */
static uint32_t destination(const struct function *function, uint32_t at)
{
	while (function->steps[at].insn.code == GOTO)
		at = function->steps[at].target;
	return at;
}

static void shorten_jumps(struct function *function)
{
	for (uint32_t at = function->count; at--;) {
		struct step *step = &function->steps[at];

		if (!is_jump(&step->insn))
			continue;
		step->target = destination(function, step->target);
		if (step->insn.code != GOTO && step->target == destination(function, at + 1))
			*step = step_goto(step->target);
	}
}

/* It walks in the verifier's order, so that both find the same steps to close a loop. */
static void reach(struct function *function, uint8_t *marks, uint32_t at)
{
	struct step *step = &function->steps[at];

	if (marks[at])
		return;
	marks[at] = ON_PATH;
	if (falls_through(&step->insn)) {
		step->closes_loop = marks[at + 1] == ON_PATH && !is_jump(&step->insn);
		reach(function, marks, at + 1);
	}
	if (is_jump(&step->insn))
		reach(function, marks, step->target);
	marks[at] = REACHED;
}

static bool starts_unplaced_run(const struct function *function, const uint8_t *marks, uint32_t at)
{
	return marks[at] == REACHED &&
	       (!at || !marks[at - 1] || !falls_through(&function->steps[at - 1].insn));
}

void straighten(struct function *function)
{
	AUTO_FREE uint8_t *marks = must_calloc(function->count, sizeof(*marks));
	AUTO_FREE uint32_t *moved_to = must_calloc(function->count, sizeof(*moved_to));
	struct step *laid = must(malloc(function->count * sizeof(*laid)));
	uint32_t count = 0;

	shorten_jumps(function);
	reach(function, marks, 0);
	for (uint32_t first = 0; first < function->count; first++) {
		for (uint32_t at = first; marks[at] == REACHED;) {
			const struct step *step = &function->steps[at];

			marks[at] = PLACED;
			moved_to[at] = count;
			if (step->insn.code == GOTO &&
			    starts_unplaced_run(function, marks, step->target)) {
				at = step->target;
				continue;
			}
			laid[count++] = *step;
			at += falls_through(&step->insn);
		}
	}
	for (uint32_t at = 0; at < count; at++)
		if (is_jump(&laid[at].insn))
			laid[at].target = moved_to[laid[at].target];
	free(function->steps);
	function->steps = laid;
	function->count = count;
	memset(marks, UNREACHED, count);
	reach(function, marks, 0);
}
