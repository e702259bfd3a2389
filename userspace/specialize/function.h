/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One function of a BPF program, in a form that is easy to rewrite, and the passes over it. */
#pragma once

#include <linux/bpf.h>

#include "base/memory.h"

#define STACK_BYTES 512
#define SLOT_BYTES 8
#define LOAD_WIDE (BPF_LD | BPF_IMM | BPF_DW)
#define ADD_CONSTANT (BPF_ALU64 | BPF_ADD)
#define GOTO (BPF_JMP | BPF_JA)

/* One instruction, even if it takes two places in the program. */
struct step {
	struct bpf_insn insn;
	int32_t high;	  /* the second half of LOAD_WIDE */
	uint32_t target;  /* of a jump: the index of a step */
	bool closes_loop; /* it is no jump, and the next step starts a loop that it is in */
};

struct function {
	struct step *steps;
	uint32_t count;
	/* The stack below this offset holds only the registers that the compiler has put aside. */
	int32_t spills_end;
};

/* A map that nobody can write. */
struct frozen_map {
	int fd;
	const uint8_t *bytes;
	uint32_t size;
};

static inline bool is_arithmetic(const struct bpf_insn *insn)
{
	return BPF_CLASS(insn->code) == BPF_ALU || BPF_CLASS(insn->code) == BPF_ALU64;
}

static inline bool is_call(const struct bpf_insn *insn)
{
	return insn->code == (BPF_JMP | BPF_CALL);
}

static inline bool is_exit(const struct bpf_insn *insn)
{
	return insn->code == (BPF_JMP | BPF_EXIT);
}

/* With a condition or without. */
static inline bool is_jump(const struct bpf_insn *insn)
{
	return (BPF_CLASS(insn->code) == BPF_JMP || BPF_CLASS(insn->code) == BPF_JMP32) &&
	       !is_call(insn) && !is_exit(insn);
}

static inline bool falls_through(const struct bpf_insn *insn)
{
	return insn->code != GOTO && !is_exit(insn);
}

/* Of arithmetic or a jump: whether its second operand is a register. */
static inline bool takes_register(const struct bpf_insn *insn)
{
	return BPF_SRC(insn->code) == BPF_X &&
	       !(is_arithmetic(insn) && BPF_OP(insn->code) == BPF_END);
}

/* Of a load or a store. */
static inline uint32_t access_bytes(const struct bpf_insn *insn)
{
	static const uint8_t bytes[] = { [BPF_W] = 4, [BPF_H] = 2, [BPF_B] = 1, [BPF_DW] = 8 };

	return bytes[BPF_SIZE(insn->code)];
}

/* The first byte that @insn loads or stores among the spills, from the stack's bottom; or -1. */
static inline int32_t spill_place(const struct function *function, const struct bpf_insn *insn)
{
	const uint8_t class = BPF_CLASS(insn->code);
	const uint8_t base = class == BPF_LDX ? insn->src_reg : insn->dst_reg;

	if (class < BPF_LDX || class > BPF_STX || base != BPF_REG_10 ||
	    insn->off >= function->spills_end)
		return -1;
	return STACK_BYTES + insn->off;
}

/* A step is deleted by making it a jump to the next. */
static inline struct step step_goto(uint32_t target)
{
	return (struct step){ .insn.code = GOTO, .target = target };
}

/* Puts known values in the place of loads and sums, and settles the conditions that they decide. */
void fold_constants(struct function *function, const struct frozen_map *constants);

/* Deletes the steps whose results nothing reads. Returns whether there were any. */
bool delete_unused(struct function *function);

/* Drops the steps that nothing reaches, and the jumps that a better order makes needless. */
void straighten(struct function *function);
