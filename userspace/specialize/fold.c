// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Finds the bits of each register and spill that are the same on every path to a step. */
#include <stdlib.h>
#include <string.h>

#include "specialize/function.h"

struct value {
	uint64_t bits;	  /* zero where they are unknown */
	uint64_t unknown; /* a mask */
	uint32_t place;	  /* of a pointer into the constants: one more than its offset. Else 0. */
};

struct state {
	struct value registers[MAX_BPF_REG];
	struct value spills[STACK_BYTES / SLOT_BYTES];
};

/* A step that is the target of a jump, or the first. */
struct junction {
	struct state *state; /* NULL: no path leads there so far */
	bool exists;
	bool changed;
};

struct folding {
	struct function *function;
	const struct frozen_map *constants;
	struct junction *junctions; /* by step */
};

static const struct value anything = { .unknown = UINT64_MAX };

static struct value exactly(uint64_t bits)
{
	return (struct value){ .bits = bits };
}

static bool is_exactly(struct value value, uint64_t bits)
{
	return !value.unknown && value.bits == bits;
}

static struct value masked(struct value value, uint64_t mask)
{
	return (struct value){ value.bits & mask, value.unknown & mask,
			       mask == UINT64_MAX ? value.place : 0 };
}

static uint64_t mask_of_bytes(uint32_t bytes)
{
	return UINT64_MAX >> (64 - 8 * bytes);
}

/* The bits that arithmetic or a comparison works on. */
static uint64_t width_of(const struct bpf_insn *insn)
{
	return BPF_CLASS(insn->code) == BPF_ALU || BPF_CLASS(insn->code) == BPF_JMP32 ? UINT32_MAX :
											UINT64_MAX;
}

static struct value first_operand(const struct state *state, const struct bpf_insn *insn)
{
	return masked(state->registers[insn->dst_reg], width_of(insn));
}

static struct value second_operand(const struct state *state, const struct bpf_insn *insn)
{
	return masked(takes_register(insn) ? state->registers[insn->src_reg] : exactly(insn->imm),
		      width_of(insn));
}

static struct value compute(const struct bpf_insn *insn, struct value a, struct value b)
{
	const uint64_t unknown = a.unknown | b.unknown;
	const uint32_t shift = b.bits & (width_of(insn) == UINT32_MAX ? 31 : 63);

	switch (BPF_OP(insn->code)) {
	case BPF_MOV:
		return b;
	case BPF_AND:
		return (struct value){ .bits = a.bits & b.bits,
				       .unknown = unknown & (a.bits | a.unknown) &
						  (b.bits | b.unknown) };
	case BPF_OR:
		return (struct value){ .bits = a.bits | b.bits,
				       .unknown = unknown & ~(a.bits | b.bits) };
	case BPF_XOR:
		return (struct value){ .bits = (a.bits ^ b.bits) & ~unknown, .unknown = unknown };
	case BPF_LSH:
		return b.unknown ? anything :
				   (struct value){ a.bits << shift, a.unknown << shift, 0 };
	case BPF_RSH:
		return b.unknown ? anything :
				   (struct value){ a.bits >> shift, a.unknown >> shift, 0 };
	case BPF_ADD:
		if (a.place && !b.unknown && b.bits < INT16_MAX)
			return (struct value){ .unknown = UINT64_MAX, .place = a.place + b.bits };
		return unknown ? anything : exactly(a.bits + b.bits);
	case BPF_SUB:
		return unknown ? anything : exactly(a.bits - b.bits);
	case BPF_MUL:
		return unknown ? anything : exactly(a.bits * b.bits);
	default:
		return anything;
	}
}

static struct value load(const struct folding *folding, const struct state *state,
			 const struct bpf_insn *insn)
{
	const struct value base = state->registers[insn->src_reg];
	const int32_t spill = spill_place(folding->function, insn);
	const int64_t offset = (int64_t)base.place - 1 + insn->off;
	const uint32_t bytes = access_bytes(insn);
	uint64_t bits = 0;

	if (spill >= 0)
		return masked(state->spills[spill / SLOT_BYTES], mask_of_bytes(bytes));
	/* The kernel turns some loads of four bytes into loads of a pointer. */
	if (!base.place || offset < 0 || offset + bytes > folding->constants->size)
		return bytes < 4 ? masked(anything, mask_of_bytes(bytes)) : anything;
	memcpy(&bits, folding->constants->bytes + offset, bytes);
	return exactly(bits);
}

static struct value load_wide(const struct folding *folding, const struct step *step)
{
	if (!step->insn.src_reg)
		return exactly((uint64_t)step->high << 32 | (uint32_t)step->insn.imm);
	if (step->insn.src_reg == BPF_PSEUDO_MAP_VALUE && step->insn.imm == folding->constants->fd)
		return (struct value){ .unknown = UINT64_MAX, .place = step->high + 1 };
	return anything;
}

static void store(const struct folding *folding, struct state *state, const struct bpf_insn *insn)
{
	const int32_t spill = spill_place(folding->function, insn);
	const uint64_t mask = mask_of_bytes(access_bytes(insn));
	struct value value =
		masked(BPF_CLASS(insn->code) == BPF_ST ? exactly(insn->imm) :
							 state->registers[insn->src_reg],
		       mask);

	value.unknown |= ~mask;
	if (spill >= 0)
		state->spills[spill / SLOT_BYTES] = value;
	if (BPF_MODE(insn->code) == BPF_ATOMIC && insn->imm & BPF_FETCH)
		state->registers[insn->imm == BPF_CMPXCHG ? BPF_REG_0 : insn->src_reg] = anything;
}

/* Moves @state past @step. Returns the register that is all that it sets, or NULL. */
static const struct value *run(const struct folding *folding, struct state *state,
			       const struct step *step)
{
	const struct bpf_insn *insn = &step->insn;
	struct value *result = &state->registers[insn->dst_reg];

	if (is_arithmetic(insn) && BPF_OP(insn->code) == BPF_END) {
		*result = anything;
	} else if (is_arithmetic(insn)) {
		*result = masked(
			compute(insn, first_operand(state, insn), second_operand(state, insn)),
			width_of(insn));
	} else if (BPF_CLASS(insn->code) == BPF_LDX) {
		*result = load(folding, state, insn);
	} else if (insn->code == LOAD_WIDE) {
		*result = load_wide(folding, step);
	} else {
		if (BPF_CLASS(insn->code) == BPF_ST || BPF_CLASS(insn->code) == BPF_STX)
			store(folding, state, insn);
		for (uint32_t i = BPF_REG_0; is_call(insn) && i <= BPF_REG_5; i++)
			state->registers[i] = anything;
		return NULL;
	}
	return result;
}

enum way {
	FALLS = 1,
	JUMPS = 2,
	EITHER = FALLS | JUMPS,
};

static enum way jumps_if(bool condition)
{
	return condition ? JUMPS : FALLS;
}

/* A test of a bound stays unless both sides are known, since the verifier needs to see it. */
static enum way way_of(const struct state *state, const struct bpf_insn *insn)
{
	const struct value a = first_operand(state, insn), b = second_operand(state, insn);
	const uint64_t unknown = a.unknown | b.unknown;
	const bool differ = (a.bits ^ b.bits) & ~unknown;

	switch (BPF_OP(insn->code)) {
	case BPF_JA:
		return JUMPS;
	case BPF_JEQ:
		return unknown && !differ ? EITHER : jumps_if(!differ);
	case BPF_JNE:
		return unknown && !differ ? EITHER : jumps_if(differ);
	case BPF_JGT:
		return unknown ? EITHER : jumps_if(a.bits > b.bits);
	case BPF_JGE:
		return unknown ? EITHER : jumps_if(a.bits >= b.bits);
	case BPF_JLT:
		return unknown ? EITHER : jumps_if(a.bits < b.bits);
	case BPF_JLE:
		return unknown ? EITHER : jumps_if(a.bits <= b.bits);
	default:
		return EITHER;
	}
}

static bool merge_values(struct value *into, const struct value *other, size_t count)
{
	bool changed = false;

	for (; count--; into++, other++) {
		const uint64_t unknown =
			into->unknown | other->unknown | (into->bits ^ other->bits);
		const uint32_t place = into->place == other->place ? into->place : 0;

		changed |= unknown != into->unknown || place != into->place;
		*into = (struct value){ into->bits & ~unknown, unknown, place };
	}
	return changed;
}

static void arrive(struct junction *junction, const struct state *state)
{
	struct state *known = junction->state;

	if (!known) {
		junction->state = memcpy(must(malloc(sizeof(*state))), state, sizeof(*state));
		junction->changed = true;
		return;
	}
	junction->changed |= merge_values(known->registers, state->registers, MAX_BPF_REG);
	junction->changed |= merge_values(known->spills, state->spills, ARRAY_SIZE(state->spills));
}

/* Runs from the junction @at to the next, and brings what is known to those that it reaches. */
static void explore(const struct folding *folding, uint32_t at)
{
	struct state state = *folding->junctions[at].state;

	do {
		const struct step *step = &folding->function->steps[at];
		const enum way way = is_jump(&step->insn) ? way_of(&state, &step->insn) : FALLS;

		if (way & JUMPS)
			arrive(&folding->junctions[step->target], &state);
		if (!(way & FALLS) || is_exit(&step->insn))
			return;
		run(folding, &state, step);
	} while (!folding->junctions[++at].exists);
	arrive(&folding->junctions[at], &state);
}

static struct step step_setting(uint8_t target, uint64_t bits)
{
	struct step step = { .insn = { .code = LOAD_WIDE, .dst_reg = target, .imm = (int32_t)bits },
			     .high = (int32_t)(bits >> 32) };

	if (!step.high)
		step.insn.code = BPF_ALU | BPF_MOV | BPF_K;
	return step;
}

/* Rewrites arithmetic or a comparison, at index @at, for which one operand is known. */
static void simplify(struct step *step, uint32_t at, const struct state *state)
{
	struct bpf_insn *insn = &step->insn;
	const struct value a = first_operand(state, insn), b = second_operand(state, insn);
	const struct value whole = state->registers[insn->dst_reg];
	const uint8_t operation = BPF_OP(insn->code);
	const bool arithmetic = is_arithmetic(insn);
	const bool joins = arithmetic && (operation == BPF_ADD || operation == BPF_OR ||
					  operation == BPF_XOR || operation == BPF_AND);
	const uint64_t neutral = operation == BPF_AND ? width_of(insn) : 0;
	const bool shifts = arithmetic &&
			    (operation == BPF_LSH || operation == BPF_RSH || operation == BPF_ARSH);
	const bool divides = arithmetic && (operation == BPF_DIV || operation == BPF_MOD);

	if ((joins || shifts) && is_exactly(b, neutral) &&
	    !((whole.bits | whole.unknown) & ~width_of(insn))) {
		*step = step_goto(at + 1);
	} else if (joins && is_exactly(a, neutral)) {
		insn->code = insn->code - operation + BPF_MOV;
	} else if (takes_register(insn) && !b.unknown && !divides &&
		   ((uint64_t)(int32_t)b.bits & width_of(insn)) == b.bits) {
		insn->code -= BPF_X;
		insn->src_reg = 0;
		insn->imm = (int32_t)b.bits;
		if (shifts)
			insn->imm &= width_of(insn) == UINT32_MAX ? 31 : 63;
	}
}

/* Rewrites the steps that explore() runs. */
static void rewrite(const struct folding *folding, uint32_t at)
{
	struct state *state = folding->junctions[at].state;
	struct step *step;

	do {
		const struct step old = folding->function->steps[at];
		const enum way way = is_jump(&old.insn) ? way_of(state, &old.insn) : EITHER;
		const struct value *result;

		step = &folding->function->steps[at];
		if (way != EITHER)
			*step = step_goto(way == JUMPS ? old.target : at + 1);
		else if (is_jump(&old.insn) || is_arithmetic(&old.insn))
			simplify(step, at, state);
		if (way == JUMPS || is_exit(&old.insn))
			return;
		result = run(folding, state, &old);
		if (result && !result->unknown)
			*step = step_setting(old.insn.dst_reg, result->bits);
	} while (!folding->junctions[++at].exists);
}

void fold_constants(struct function *function, const struct frozen_map *constants)
{
	AUTO_FREE struct junction *junctions = must_calloc(function->count, sizeof(*junctions));
	const struct folding folding = { function, constants, junctions };
	struct state start;

	for (size_t i = 0; i < ARRAY_SIZE(start.spills); i++)
		start.spills[i] = start.registers[i % MAX_BPF_REG] = anything;
	for (uint32_t at = 0; at < function->count; at++)
		junctions[is_jump(&function->steps[at].insn) ? function->steps[at].target : 0]
			.exists = true;
	arrive(junctions, &start);
	for (bool again = true; again;) {
		again = false;
		for (uint32_t at = 0; at < function->count; at++) {
			if (!junctions[at].changed)
				continue;
			junctions[at].changed = false;
			explore(&folding, at);
			again = true;
		}
	}
	for (uint32_t at = 0; at < function->count; at++) {
		if (junctions[at].state)
			rewrite(&folding, at);
		free(junctions[at].state);
	}
}
