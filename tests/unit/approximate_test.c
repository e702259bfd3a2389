// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>

#include "image/measure.h"
#include "keys/text.h"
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
			    trial.measured < 0.8 * rate || trial.size_over_classic > 1.12)
				fail_msg(
					"%s keys at %g: %lu missed, rate %g, %.3f times the classic size",
					rate_trial_keys(&trial), rate, trial.missed, trial.measured,
					trial.size_over_classic);
		}
	}
}

static void one_in_ten_holds_on_every_kind_and_pattern(void **state)
{
	(void)state;
	keeps_rate_and_size(1e-1);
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
	static const uint64_t counts[] = { 3000, 1000000, 100000000 };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		for (int tenths = 10; tenths <= 90; tenths++) {
			const double rate = pow(10, -tenths / 10.0);
			const struct bw_approx approx =
				approx_plan(counts[i], &(struct approx_request){ .rate = rate });

			assert_false(approx.scattered);
			assert_true(approx_model_rate(&approx) <= rate);
			assert_true(approx_bits(&approx) <= 1.12 * classic_bits(counts[i], rate));
		}
	}
}

static void check_model(struct bw_approx approx)
{
	struct measurement full;

	approx_measure(&approx, &full, 1);
	assert_float_equal((double)full.positives / full.queries / full.predicted, 1, 0.1);
}

static void the_models_predict_filters_of_one_to_four_lines_a_key(void **state)
{
	(void)state;
	for (uint32_t lines = 1; lines <= BW_APPROX_LINES_MAX; lines++) {
		const struct approx_request rows = { .bits = 1 << 21,
						     .hashes = lines * BW_ROW_WORDS };

		check_model(approx_plan(300000 - 40000 * lines, &rows));
		check_model((struct bw_approx){ .lines = 2000,
						.line_bits = 500,
						.hashes = 7,
						.key_lines = lines,
						.scattered = true,
						.keys = 150000 });
	}
}

/* Every byte and the length count, wherever the hash's words overlap. */
static void texts_that_differ_in_one_byte_or_in_length_have_different_hashes(void **state)
{
	AUTO_IMAGE struct image image = { 0 };
	char text[100] = { 0 };
	uint64_t shorter = 0;

	(void)state;
	image_start(&image);
	for (uint32_t length = 1; length <= sizeof(text); length++) {
		const uint64_t hash = bw_approx_hash_text(image_header(&image), text, length);

		assert_int_not_equal(hash, shorter);
		for (uint32_t i = 0; i < length; i++) {
			text[i] = 1;
			assert_int_not_equal(
				bw_approx_hash_text(image_header(&image), text, length), hash);
			text[i] = 0;
		}
		shorter = hash;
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
		cmocka_unit_test(one_in_ten_holds_on_every_kind_and_pattern),
		cmocka_unit_test(one_percent_holds_on_every_kind_and_pattern),
		cmocka_unit_test(one_in_a_thousand_holds_on_every_kind_and_pattern),
		cmocka_unit_test(every_rate_is_sized_near_the_classic_formula),
		cmocka_unit_test(the_models_predict_filters_of_one_to_four_lines_a_key),
		cmocka_unit_test(texts_that_differ_in_one_byte_or_in_length_have_different_hashes),
		cmocka_unit_test(a_tiny_filter_is_never_fuller_than_its_rate_allows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
