// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The batch of IPv4 addresses, in each set of instructions, against bw_lookup(). */
#include <stddef.h>
#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>

#include "base/memory.h"
#include "client/handle.h"
#include "client/vector.h"
#include "support/mock.h"
#include "support/spacing.h"

#define KEYS (SCENARIO_KEYS / 8)

static __be32 addresses[KEYS];
static struct bloomwall_answer answers[KEYS + 1];

static int ask_the_scenario(void **state)
{
	(void)state;
	for (uint32_t i = 0; i < KEYS; i++)
		addresses[i] = scenario_key(8 * i).src[0];
	return 0;
}

static enum bw_vector vector_to_test(void **state)
{
	const enum bw_vector vector = (uintptr_t)*state;

	if (vector > bw_vector_best())
		skip();
	return vector;
}

static void compare(enum bw_vector vector, const struct bw_filter *filter, uint32_t first,
		    uint32_t count)
{
	memset(answers, 0xff, (count + 1) * sizeof(*answers));
	bw_vector_answer(vector, filter, addresses + first, count, answers);
	for (uint32_t i = 0; i < count; i++) {
		const struct bw_flow flow = { .src = { { __be32_to_cpu(addresses[first + i]) } } };

		assert_int_equal(answer_code(answers[i]),
				 answer_code(bw_answer(bw_lookup(filter, &flow))));
	}
	assert_int_equal(answer_code(answers[count]), ~0U);
}

/* With each choice of slots, and with lengths around those of a vector and of a chunk. */
static void compare_loaded(enum bw_vector vector)
{
	struct bloomwall *handle;

	assert_int_equal(bloomwall_open_pins(&handle, NULL), 0);
	for (unsigned int slots = 1; slots < 1 << BW_SLOTS; slots++) {
		struct bw_filter filter = handle->mapped.filter;

		for (int slot = 0; slot < BW_SLOTS; slot++)
			if (!(slots & 1 << slot))
				filter.slot[slot] = (struct bw_view){ NULL, 0 };
		compare(vector, &filter, 0, KEYS);
		for (uint32_t count = 0; count < 40; count++) {
			compare(vector, &filter, 1001 * count, count);
			compare(vector, &filter, 1001 * count, BW_CHUNK - 20 + count);
		}
	}
	bloomwall_close(handle);
}

static void it_agrees_with_single_lookups(void **state)
{
	static const char *const loads[] = {
		"hosts.0",
		"ranges.0 hosts.0 flows.0",
		"--inbound hosts.0 ranges.0",
		"--count-only hosts.0 ranges.0",
		"--approximate 0.01 hosts.0 ranges.0",
	};
	const enum bw_vector vector = vector_to_test(state);

	scenario_load(0);
	compare_loaded(vector);
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		scenario_run("bloomwall load --force %s", loads[i]);
		compare_loaded(vector);
	}
}

static void it_agrees_on_many_hosts_and_on_grids(void **state)
{
	const enum bw_vector vector = vector_to_test(state);

	for (const struct spacing *spacing = spacings; spacing < spacings + SPACINGS; spacing++) {
		struct bloomwall *handle;

		spacing_load(spacing);
		for (uint32_t i = 0; i < KEYS; i++)
			addresses[i] = spacing_key(spacing, i);
		assert_int_equal(bloomwall_open_pins(&handle, NULL), 0);
		assert_int_equal(!!bw_view_header(handle->mapped.filter.slot)->table[BW_HOST4].line,
				 spacing->length == 32);
		compare(vector, &handle->mapped.filter, 0, KEYS);
		bloomwall_close(handle);
	}
}

/* A reader that a remap overtakes sees such images. Their answers mean nothing. */
static void it_survives_damaged_images(void **state)
{
	const enum bw_vector vector = vector_to_test(state);
	uint64_t seed = vector;
	struct mock mock;

	scenario_load(0);
	mock_create(&mock, NULL);
	for (int round = 0; round < 2000; round++) {
		if (round % 100 == 0)
			mock_publish_loaded(&mock);
		mock_damage(&mock, &seed);
		memset(answers, 0xff, 2000 * sizeof(*answers));
		bw_vector_answer(vector, &mock.filter, addresses + round, 2000, answers);
		for (int i = 0; i < 2000; i++)
			assert_in_range(answers[i].verdict, BLOOMWALL_CLEAR, BLOOMWALL_MAYBE);
	}
	mock_destroy(&mock);
}

#define in(vector, test)                                                  \
	{                                                                 \
		.name = #vector ": " #test, test, ask_the_scenario, NULL, \
		(void *)BW_VECTOR_##vector                                \
	}
#define in_each(test) in(NONE, test), in(AVX2, test), in(AVX512, test)

int main(void)
{
	const struct CMUnitTest tests[] = {
		in_each(it_agrees_with_single_lookups),
		in_each(it_agrees_on_many_hosts_and_on_grids),
		in_each(it_survives_damaged_images),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
