// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Which samples become lines of `monitor`. */
#include "report/picker.h"
#include "support/harness.h"

enum {
	STEADY,
	FLOOD
};

static void offer(struct picker *picker, uint32_t kind, uint32_t samples, uint32_t weight)
{
	for (uint32_t i = 0; i < samples; i++)
		picker_offer(picker, &(struct bw_sample){ .counter = kind, .weight = weight });
}

static size_t end_second(struct picker *picker, uint64_t most, uint64_t *lines)
{
	AUTO_VEC struct vec picked = picker_end_second(picker, most);
	const struct bw_sample *sample;

	vec_for_each(sample, &picked)
		lines[sample->counter]++;
	return picked.count;
}

static void a_pulsed_flood_gets_its_share_of_the_lines(void **state)
{
	(void)state;
	for (uint32_t period = 1; period <= PICKER_SECONDS; period++) {
		struct picker picker = { .rate = 100 };
		uint64_t lines[2] = { 0 };

		for (uint32_t second = 0; second < 40 * period; second++) {
			offer(&picker, STEADY, 200, 1);
			if (second % period == 0)
				offer(&picker, FLOOD, 475 * period, 16);
			offer(&picker, STEADY, 200, 1);
			assert_true(end_second(&picker, UINT64_MAX, lines) <= picker.rate);
		}
		assert_in_range(1000 * lines[FLOOD] / (lines[FLOOD] + lines[STEADY]), 935, 965);
	}
}

static void every_packet_gets_a_line_again_once_the_flood_is_forgotten(void **state)
{
	struct picker picker = { .rate = 100 };
	uint64_t lines[2] = { 0 };

	(void)state;
	offer(&picker, FLOOD, 1000, 1024);
	assert_int_equal(end_second(&picker, UINT64_MAX, lines), 100);
	for (int second = 1; second < PICKER_SECONDS; second++)
		assert_int_equal(end_second(&picker, UINT64_MAX, lines), 0);
	offer(&picker, STEADY, 100, 1);
	assert_int_equal(end_second(&picker, UINT64_MAX, lines), 100);
}

static void the_last_lines_of_a_count_come_from_the_whole_second(void **state)
{
	struct picker picker = { .rate = 1000 };
	uint64_t lines[2] = { 0 };

	(void)state;
	offer(&picker, STEADY, 100, 1);
	offer(&picker, FLOOD, 900, 1);
	assert_int_equal(end_second(&picker, 10, lines), 10);
	assert_int_equal(lines[STEADY], 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pulsed_flood_gets_its_share_of_the_lines),
		cmocka_unit_test(every_packet_gets_a_line_again_once_the_flood_is_forgotten),
		cmocka_unit_test(the_last_lines_of_a_count_come_from_the_whole_second),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
