// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "filter/lookup.h"
#include "image/measure.h"
#include "support/harness.h"
#include "support/rates.h"

/* Each build draws its own seed. With this many, 1.1 times the rate is six standard errors away. */
#define POSITIVES 4000

static void keeps_rate_and_size(double rate)
{
	for (enum bw_kind kind = 0; kind < BW_KINDS; kind++) {
		for (enum pattern pattern = 0; pattern < PATTERNS; pattern++) {
			struct rate_trial trial = { .kind = kind,
						    .pattern = pattern,
						    .rate = rate,
						    .keys = 200000,
						    .queries = (uint64_t)(POSITIVES / rate) };

			rate_trial_run(&trial);
			if (trial.missed || trial.measured > 1.1 * rate ||
			    trial.measured < 0.8 * rate || trial.size_over_classic > 1.15)
				fail_msg(
					"%s keys at %g: %lu missed, rate %g, %.3f times the classic size",
					rate_trial_keys(&trial), rate, trial.missed, trial.measured,
					trial.size_over_classic);
		}
	}
}

static void one_percent_holds_on_every_kind_and_pattern(void **state)
{
	(void)state;
	keeps_rate_and_size(1e-2);
}

static void one_in_a_thousand_holds_on_every_kind_and_pattern(void **state)
{
	(void)state;
	keeps_rate_and_size(1e-3);
}

static void every_rate_is_sized_near_the_classic_formula(void **state)
{
	static const double rates[] = { 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9 };
	static const uint64_t counts[] = { 1000, 1000000, 100000000 };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rates) * ARRAY_SIZE(counts); i++) {
		const double rate = rates[i % ARRAY_SIZE(rates)];
		const uint64_t keys = counts[i / ARRAY_SIZE(rates)];
		const struct bw_approx shape =
			approx_shape(keys, &(struct approx_request){ .rate = rate });

		assert_true(approx_model_rate(&shape) <= rate);
		assert_true(approx_bits(&shape) <= 1.15 * classic_bits(keys, rate));
	}
}

static void the_model_predicts_filters_of_one_to_four_lines_a_key(void **state)
{
	(void)state;
	for (uint32_t lines = 1; lines <= BW_APPROX_BLOCKS_MAX; lines++) {
		const struct bw_approx shape = { .blocks = 2000,
						 .block_bits = 500,
						 .hashes = 7,
						 .key_blocks = lines,
						 .keys = 150000 };
		struct measurement full;

		approx_measure(&shape, &full, 1);
		assert_float_equal((double)full.positives / full.queries / full.predicted, 1, 0.1);
	}
}

static void a_tiny_filter_is_never_fuller_than_its_rate_allows(void **state)
{
	(void)state;
	for (uint32_t keys = 1; keys <= 40; keys++) {
		struct rate_trial trial = { .rate = 0.1, .keys = keys, .queries = 100000 };

		rate_trial_run(&trial);
		assert_int_equal(trial.missed, 0);
		assert_true(trial.measured <= 0.11);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_percent_holds_on_every_kind_and_pattern),
		cmocka_unit_test(one_in_a_thousand_holds_on_every_kind_and_pattern),
		cmocka_unit_test(every_rate_is_sized_near_the_classic_formula),
		cmocka_unit_test(the_model_predicts_filters_of_one_to_four_lines_a_key),
		cmocka_unit_test(a_tiny_filter_is_never_fuller_than_its_rate_allows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
