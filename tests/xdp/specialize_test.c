// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The kernel runs random programs as they were written and as specialize() leaves them. */
#include <bpf/bpf.h>
#include <linux/if_ether.h>
#include <unistd.h>

#include "specialize/function.h"
#include "specialize/specialize.h"
#include "support/harness.h"

#define WORDS 8
#define SLOTS 4
#define VARIABLE (-SLOT_BYTES)
#define POINTER BPF_REG_1
#define COUNTER BPF_REG_9

/* The first three do not outlast a call. */
static const uint8_t data[] = { BPF_REG_0, BPF_REG_2, BPF_REG_3, BPF_REG_6, BPF_REG_7 };

static int constants_fd, inputs_fd;
static struct linked program;

static uint32_t emit(uint8_t code, uint8_t target, uint8_t source, int offset, int32_t number)
{
	*vec_push(&program.code, struct bpf_insn) =
		(struct bpf_insn){ code, target, source, (int16_t)offset, number };
	return program.code.count - 1;
}

static struct bpf_insn *insn_at(uint32_t at)
{
	return (struct bpf_insn *)program.code.items + at;
}

static void jump_here(uint32_t jump)
{
	insn_at(jump)->off = (int16_t)(program.code.count - jump - 1);
}

/* Zeros, ones and small numbers are what a rewrite treats apart. */
static uint64_t random_number(void)
{
	const uint64_t numbers[] = { 0,
				     0,
				     1,
				     UINT64_MAX,
				     UINT32_MAX,
				     1U << 31,
				     random_below(70),
				     random_word(),
				     (uint32_t)random_word() };

	return random_of(numbers);
}

static int random_spill(void)
{
	return VARIABLE - SLOT_BYTES * (1 + (int)random_below(SLOTS));
}

static uint8_t random_size(void)
{
	return random_of(((uint8_t[]){ BPF_B, BPF_H, BPF_W, BPF_DW, BPF_DW }));
}

static void emit_load(uint8_t target, int map)
{
	const int step = SLOT_BYTES * (int)random_below(2);

	emit(LOAD_WIDE, POINTER, BPF_PSEUDO_MAP_VALUE, 0, map);
	emit(0, 0, 0, 0, SLOT_BYTES * (int)random_below(2));
	if (step)
		emit(ADD_CONSTANT, POINTER, 0, 0, step);
	emit(BPF_LDX | BPF_MEM | random_size(), target, POINTER,
	     SLOT_BYTES * (int)random_below(WORDS - 2), 0);
}

static void emit_arithmetic(void)
{
	static const uint8_t operations[] = {
		BPF_ADD, BPF_SUB, BPF_MUL, BPF_OR,  BPF_AND,  BPF_AND,
		BPF_XOR, BPF_MOV, BPF_LSH, BPF_RSH, BPF_ARSH, BPF_MOD
	};
	const uint8_t class = one_in(2) ? BPF_ALU : BPF_ALU64, operation = random_of(operations);
	int32_t number = (int32_t)random_number();

	if (operation == BPF_LSH || operation == BPF_RSH || operation == BPF_ARSH)
		number &= class == BPF_ALU ? 31 : 63;
	if (one_in(12))
		emit(BPF_ALU | BPF_END | BPF_TO_BE, random_of(data), 0, 0, 16 << random_below(3));
	else if (one_in(12))
		emit(class | BPF_NEG, random_of(data), 0, 0, 0);
	else if (operation != BPF_MOD && one_in(2))
		emit(class | operation | BPF_K, random_of(data), 0, 0, number);
	else
		emit(class | operation | BPF_X, random_of(data), random_of(data), 0, 0);
}

/* The variable is written through a pointer, so what was stored in it directly does not hold. */
static void emit_stack_access(void)
{
	const uint8_t size = one_in(2) ? BPF_W : BPF_DW;
	const int offset = one_in(3) ? VARIABLE : random_spill();

	if (one_in(4)) {
		emit(BPF_ALU64 | BPF_MOV | BPF_X, POINTER, BPF_REG_10, 0, 0);
		emit(ADD_CONSTANT, POINTER, 0, 0, VARIABLE);
		emit(BPF_STX | BPF_ATOMIC | BPF_DW, POINTER, random_of(data), 0,
		     random_of(((int32_t[]){ BPF_ADD, BPF_XCHG, BPF_CMPXCHG })));
	} else if (one_in(2)) {
		emit(BPF_STX | BPF_MEM | size, BPF_REG_10, random_of(data), offset, 0);
	} else {
		emit(BPF_LDX | BPF_MEM | size, random_of(data), BPF_REG_10, offset, 0);
	}
}

static uint32_t emit_condition(void)
{
	static const uint8_t tests[] = { BPF_JEQ, BPF_JNE, BPF_JEQ, BPF_JNE,  BPF_JGT,
					 BPF_JGE, BPF_JLT, BPF_JLE, BPF_JSGT, BPF_JSLE };
	const uint8_t code = (one_in(2) ? BPF_JMP : BPF_JMP32) | random_of(tests);

	if (one_in(2))
		return emit(code | BPF_K, random_of(data), 0, 0, (int32_t)random_number());
	return emit(code | BPF_X, data[3], data[random_below(3)], 0, 0);
}

static void emit_call(void)
{
	emit(BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, random_of(data), 0, 0);
	emit(BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_CALL, 0, 0);
	emit_load(BPF_REG_2, constants_fd);
	emit_load(BPF_REG_3, inputs_fd);
}

static void emit_simple_steps(bool calls)
{
	for (uint64_t left = random_below(7); left--;) {
		if (one_in(2))
			emit_arithmetic();
		else if (one_in(2))
			emit_stack_access();
		else if (calls && one_in(6))
			emit_call();
		else
			emit_load(random_of(data), one_in(3) ? inputs_fd : constants_fd);
	}
}

static void emit_choice(bool calls)
{
	const uint32_t condition = emit_condition();
	uint32_t skip;

	emit_simple_steps(calls);
	skip = emit(GOTO, 0, 0, 0, 0);
	jump_here(condition);
	emit_simple_steps(calls);
	jump_here(skip);
}

/* Its last steps stand before its first, as clang often has them. */
static void emit_loop(void)
{
	uint32_t enter, leave, again;

	emit(BPF_ALU64 | BPF_MOV | BPF_K, COUNTER, 0, 0, 0);
	enter = emit_condition();
	leave = emit(GOTO, 0, 0, 0, 0);
	again = emit(ADD_CONSTANT, COUNTER, 0, 0, 1);
	emit(GOTO, 0, 0, 0, 0);
	jump_here(enter);
	emit_simple_steps(false);
	emit(BPF_JMP | BPF_JLT | BPF_K, COUNTER, 0, (int)again - (int)program.code.count - 1, 2);
	jump_here(leave);
}

static void emit_function(bool is_main)
{
	*vec_push(&program.functions, struct bpf_func_info) =
		(struct bpf_func_info){ .insn_off = program.code.count };
	if (!is_main)
		emit(BPF_ALU64 | BPF_MOV | BPF_X, data[0], BPF_REG_1, 0, 0);
	for (size_t i = !is_main; i < ARRAY_SIZE(data); i++)
		emit_load(data[i], one_in(3) ? inputs_fd : constants_fd);
	for (int slot = 0; slot <= SLOTS; slot++)
		emit(BPF_STX | BPF_MEM | BPF_DW, BPF_REG_10, random_of(data),
		     VARIABLE - slot * SLOT_BYTES, 0);
	if (is_main)
		emit_call();
	for (int parts = is_main ? 4 : 1; parts--;) {
		emit_simple_steps(is_main);
		if (one_in(4))
			emit_loop();
		else
			emit_choice(is_main);
	}
	for (size_t i = 1; i < ARRAY_SIZE(data); i++) {
		emit(BPF_ALU64 | BPF_MUL | BPF_K, BPF_REG_0, 0, 0, 1000003);
		emit(BPF_ALU64 | BPF_ADD | BPF_X, BPF_REG_0, data[i], 0, 0);
	}
	/* The kernel returns only the lower half. */
	emit(BPF_ALU64 | BPF_MOD | BPF_K, BPF_REG_0, 0, 0, INT32_MAX);
	emit(BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

static void emit_program(void)
{
	program.code.count = program.functions.count = 0;
	emit_function(true);
	for (uint32_t at = 0; at < program.code.count; at++)
		if (is_call(insn_at(at)))
			insn_at(at)->imm = (int32_t)(program.code.count - at - 1);
	emit_function(false);
}

static int load(void)
{
	const int fd = bpf_prog_load(BPF_PROG_TYPE_XDP, NULL, "GPL", program.code.items,
				     program.code.count, NULL);

	assert_true(fd >= 0);
	return fd;
}

static uint32_t run(int fd)
{
	const uint8_t frame[ETH_ZLEN] = { 0 };
	LIBBPF_OPTS(bpf_test_run_opts, test, .data_in = frame, .data_size_in = sizeof(frame));

	assert_int_equal(bpf_prog_test_run_opts(fd, &test), 0);
	return test.retval;
}

static void fill(int map, uint64_t words[WORDS])
{
	for (size_t i = 0; i < WORDS; i++)
		words[i] = random_number();
	assert_int_equal(bpf_map_update_elem(map, &(uint32_t){ 0 }, words, 0), 0);
}

static int new_map(void)
{
	return bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(uint32_t), WORDS * SLOT_BYTES, 1,
			      NULL);
}

static void a_program_gives_the_same_answers_without_its_constants(void **state)
{
	uint64_t constants[WORDS], inputs[WORDS];
	size_t before = 0, after = 0;

	(void)state;
	random_seed(1);
	constants_fd = new_map();
	inputs_fd = new_map();
	for (size_t round = 0; round < sized(60, 1000, 100000); round++) {
		int original, rewritten;

		fill(constants_fd, constants);
		emit_program();
		original = load();
		before += program.code.count;
		specialize(&program, &(struct frozen_map){ constants_fd, (const uint8_t *)constants,
							   sizeof(constants) });
		rewritten = load();
		after += program.code.count;
		for (uint32_t at = 0; at < program.code.count; at++)
			assert_false(insn_at(at)->src_reg == BPF_PSEUDO_MAP_VALUE &&
				     insn_at(at)->code == LOAD_WIDE &&
				     insn_at(at)->imm == constants_fd);
		for (int trial = 0; trial < 8; trial++) {
			fill(inputs_fd, inputs);
			assert_int_equal(run(rewritten), run(original));
		}
		close(original);
		close(rewritten);
	}
	assert_in_range(after, 1, before * 2 / 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_program_gives_the_same_answers_without_its_constants),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
