// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The module on the layouts that only large or crowded lists get, whole and then damaged. */
#include <stddef.h>
#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>

#include "kernel/device.h"
#include "support/module.h"
#include "support/spacing.h"

#define KEYS 12000
#define KEYS_WHEN_DAMAGED 600

static __be32 keys[KEYS];
static struct bloomwall_answer answers[KEYS];

static void ask(uint32_t first, uint32_t count)
{
	assert_int_equal(asker_of_ioctl_batches().ask(NULL, BLOOMWALL_FORMAT_IPV4, keys + first,
						      count, answers),
			 0);
}

static uint32_t mistakes(const struct spacing *spacing)
{
	uint32_t wrong = 0;

	ask(0, KEYS);
	for (uint32_t i = 0; i < KEYS; i++)
		wrong += answer_code(answers[i]) != answer_code(spacing_answer(spacing, i));
	return wrong;
}

static void each_layout_answers_rightly_and_survives_damage(void **state)
{
	uint64_t seed = 5;
	struct mock mock;

	(void)state;
	scenario_load(0);
	mock_create(&mock, NULL);
	for (const struct spacing *spacing = spacings; spacing < spacings + SPACINGS; spacing++) {
		for (uint32_t i = 0; i < KEYS; i++)
			keys[i] = spacing_key(spacing, i);
		spacing_load(spacing);
		mock_publish_loaded(&mock);
		assert_int_equal(mock_bind(&mock, true), 0);
		assert_int_equal(mistakes(spacing), 0);
		for (int round = 0; round < 300; round++) {
			if (round % 50 == 0)
				mock_publish_loaded(&mock);
			mock_damage(&mock, &seed);
			ask(mock_random(&seed) % (KEYS - KEYS_WHEN_DAMAGED), KEYS_WHEN_DAMAGED);
		}
		assert_int_not_equal(mistakes(spacing), 0);
	}
	mock_destroy(&mock);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		with_module(each_layout_answers_rightly_and_survives_damage),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
