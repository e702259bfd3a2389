// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Finds the registers and spills that some later step still needs. */
#include "specialize/function.h"

#define WORD_BYTES 4

/* A bit for each register, and for each word of the stack. */
struct places {
	uint32_t registers;
	unsigned __int128 words;
};

struct effect {
	struct places reads, sets;
	bool only_sets; /* it does nothing else */
};

/* At most. Only the calls that most packets come near are worth knowing. */
static uint32_t count_arguments(const struct bpf_insn *call)
{
	switch (call->src_reg ? BPF_FUNC_unspec : call->imm) {
	case BPF_FUNC_jiffies64:
	case BPF_FUNC_ktime_get_boot_ns:
		return 0;
	case BPF_FUNC_xdp_get_buff_len:
		return 1;
	case BPF_FUNC_map_lookup_elem:
		return 2;
	default:
		return 5;
	}
}

static struct effect effect_of(const struct function *function, const struct bpf_insn *insn)
{
	const uint32_t first = 1U << insn->dst_reg, second = 1U << insn->src_reg;
	const uint32_t operand = takes_register(insn) ? second : 0;
	const int32_t spill = spill_place(function, insn);
	unsigned __int128 words = 0;

	if (spill >= 0)
		words = (unsigned __int128)(access_bytes(insn) > WORD_BYTES ? 3 : 1)
			<< spill / WORD_BYTES;
	if (is_arithmetic(insn))
		return (struct effect){ { (BPF_OP(insn->code) == BPF_MOV ? 0 : first) | operand,
					  0 },
					{ first, 0 },
					true };
	if (insn->code == LOAD_WIDE)
		return (struct effect){ { 0, 0 }, { first, 0 }, true };
	if (BPF_CLASS(insn->code) == BPF_LDX)
		return (struct effect){ { second, words }, { first, 0 }, true };
	if (is_jump(insn))
		return (struct effect){ .reads.registers =
						insn->code == GOTO ? 0 : first | operand };
	if (is_call(insn))
		return (struct effect){ .reads.registers = ((1U << count_arguments(insn)) - 1)
							   << BPF_REG_1,
					.sets.registers = (2U << BPF_REG_5) - 1 };
	if (is_exit(insn))
		return (struct effect){ .reads.registers = 1U << BPF_REG_0 };
	if (BPF_MODE(insn->code) == BPF_ATOMIC)
		return (struct effect){
			.reads.registers = first | second | (insn->imm == BPF_CMPXCHG) << BPF_REG_0
		};
	return (struct effect){ { first | (BPF_CLASS(insn->code) == BPF_STX ? second : 0), 0 },
				{ 0, words },
				spill >= 0 };
}

static struct places needed_after(const struct function *function, const struct places *before,
				  uint32_t at)
{
	const struct step *step = &function->steps[at];
	struct places needed = { 0 };

	if (falls_through(&step->insn))
		needed = before[at + 1];
	if (is_jump(&step->insn)) {
		needed.registers |= before[step->target].registers;
		needed.words |= before[step->target].words;
	}
	return needed;
}

static bool is_unused(const struct effect *effect, struct places needed)
{
	return effect->only_sets && !(effect->sets.registers & needed.registers) &&
	       !(effect->sets.words & needed.words);
}

bool delete_unused(struct function *function)
{
	AUTO_FREE struct places *before = must_calloc(function->count, sizeof(*before));
	bool any = false;

	for (bool changed = true; changed;) {
		changed = false;
		for (uint32_t at = function->count; at--;) {
			const struct effect effect = effect_of(function, &function->steps[at].insn);
			struct places needed = needed_after(function, before, at);

			if (!is_unused(&effect, needed)) {
				needed.registers &= ~effect.sets.registers;
				needed.registers |= effect.reads.registers;
				needed.words =
					(needed.words & ~effect.sets.words) | effect.reads.words;
			}
			changed |= needed.registers != before[at].registers ||
				   needed.words != before[at].words;
			before[at] = needed;
		}
	}
	for (uint32_t at = 0; at < function->count; at++) {
		const struct effect effect = effect_of(function, &function->steps[at].insn);

		if (is_unused(&effect, needed_after(function, before, at))) {
			function->steps[at] = step_goto(at + 1);
			any = true;
		}
	}
	return any;
}
