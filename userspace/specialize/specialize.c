// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "specialize/specialize.h"

#include <stdlib.h>
#include <sys/param.h>

static bool calls_function(const struct bpf_insn *insn)
{
	return is_call(insn) && insn->src_reg == BPF_PSEUDO_CALL;
}

/*
 * clang puts spills below all variables, and takes a variable's address as r10 plus a constant. A
 * spill is a word or two at the start of a slot. Anything else counts as a variable.
 */
static int32_t find_spills_end(const struct function *function)
{
	struct function whole_stack = { .spills_end = 0 };
	int32_t end = 0, lowest_offset = 0;

	for (uint32_t at = 0; at + 1 < function->count; at++) {
		const struct bpf_insn *insn = &function->steps[at].insn,
				      *next = &function->steps[at + 1].insn;
		const uint8_t class = BPF_CLASS(insn->code);

		if (spill_place(&whole_stack, insn) >= 0) {
			if (insn->off % SLOT_BYTES || access_bytes(insn) < 4 ||
			    BPF_MODE(insn->code) != BPF_MEM)
				end = MIN(end, insn->off);
		} else if (class >= BPF_LDX && class <= BPF_STX) {
			lowest_offset = MIN(lowest_offset, insn->off);
		}
		if (insn->src_reg != BPF_REG_10 || class == BPF_LDX)
			continue;
		if (insn->code != (BPF_ALU64 | BPF_MOV | BPF_X) || next->code != ADD_CONSTANT ||
		    next->dst_reg != insn->dst_reg)
			return -STACK_BYTES;
		end = MIN(end, next->imm);
	}
	return (end + lowest_offset) & -SLOT_BYTES;
}

/* The target of a call is its place in @code. */
static struct function decode(const struct bpf_insn *code, uint32_t first, uint32_t end)
{
	AUTO_FREE uint32_t *step_at = must_calloc(end - first, sizeof(*step_at));
	struct function function = { .steps = must_calloc(end - first, sizeof(*function.steps)) };

	for (uint32_t at = first; at < end; at++) {
		struct step *step = &function.steps[function.count];

		step_at[at - first] = function.count++;
		step->insn = code[at];
		step->target = at + 1 + (is_call(&step->insn) ? step->insn.imm : step->insn.off);
		if (step->insn.code == LOAD_WIDE)
			step->high = code[++at].imm;
	}
	for (struct step *step = function.steps; step < function.steps + function.count; step++)
		if (is_jump(&step->insn))
			step->target = step_at[step->target - first];
	function.spills_end = find_spills_end(&function);
	return function;
}

/* A call keeps its target, as decode() gave it. */
static void encode(struct vec *code, const struct function *function)
{
	AUTO_FREE uint32_t *place = must_calloc(function->count + 1, sizeof(*place));

	for (uint32_t at = 0; at < function->count; at++)
		place[at + 1] = place[at] + 1 + (function->steps[at].insn.code == LOAD_WIDE) +
				function->steps[at].closes_loop;
	for (uint32_t at = 0; at < function->count; at++) {
		const struct step *step = &function->steps[at];
		struct bpf_insn insn = step->insn;

		if (is_jump(&insn))
			insn.off = (int16_t)(place[step->target] - place[at] - 1);
		if (calls_function(&insn))
			insn.imm = (int32_t)step->target;
		*vec_push(code, struct bpf_insn) = insn;
		if (insn.code == LOAD_WIDE)
			*vec_push(code, struct bpf_insn) = (struct bpf_insn){ .imm = step->high };
		/* Linux 6.1 lets only a jump close a loop. It deletes this one afterwards. */
		if (step->closes_loop)
			*vec_push(code, struct bpf_insn) = (struct bpf_insn){ .code = GOTO };
	}
}

/* Where the function that started at @first of @old starts in @new. It is added if need be. */
static uint32_t place_function(struct linked *new, const struct linked *old, uint32_t first,
			       uint32_t *places, const struct frozen_map *constants)
{
	const struct bpf_func_info *all = old->functions.items;
	struct function function;
	size_t i = 0;

	while (all[i].insn_off != first)
		i++;
	if (places[i])
		return places[i];
	function = decode(old->code.items, first,
			  i + 1 < old->functions.count ? all[i + 1].insn_off : old->code.count);
	fold_constants(&function, constants);
	do
		straighten(&function);
	while (delete_unused(&function));
	places[i] = new->code.count;
	*vec_push(&new->functions, struct bpf_func_info) =
		(struct bpf_func_info){ places[i], all[i].type_id };
	encode(&new->code, &function);
	free(function.steps);
	return places[i];
}

void specialize(struct linked *program, const struct frozen_map *constants)
{
	AUTO_FREE uint32_t *places = must_calloc(program->functions.count, sizeof(*places));
	struct linked new = { 0 };

	place_function(&new, program, 0, places, constants);
	for (uint32_t at = 0; at < new.code.count; at++) {
		const struct bpf_insn insn = ((struct bpf_insn *)new.code.items)[at];
		uint32_t place;

		if (!calls_function(&insn))
			continue;
		place = place_function(&new, program, insn.imm, places, constants);
		((struct bpf_insn *)new.code.items)[at].imm = (int32_t)(place - at - 1);
	}
	vec_free(&program->code);
	vec_free(&program->functions);
	*program = new;
}
