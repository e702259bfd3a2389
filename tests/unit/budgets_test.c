// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What limits promise to each source, whatever the others send, and what a reload keeps. */
#include <pthread.h>

#include "limits/bans.h"
#include "support/limiter.h"

#define SOURCES 200

static void a_burst_passes_whole_and_then_the_rate(void **state)
{
	AUTO_FREE struct limiter *packets = limiter_of("a traffic=udp rate=10/m burst=25", NULL);
	AUTO_FREE struct limiter *bits = limiter_of("a traffic=udp rate=80kbit/s", NULL);
	AUTO_FREE struct limiter *none = limiter_of("a traffic=udp rate=0", NULL);

	(void)state;
	assert_int_equal(limiter_passes_of(packets, 0, 99), 25);
	packets->clock.start += MINUTE;
	assert_int_equal(limiter_passes_of(packets, 0, 99), 10);
	packets->clock.start += 1000 * MINUTE;
	assert_int_equal(limiter_passes_of(packets, 0, 99), 25);
	assert_int_equal(limiter_passes_of(bits, 1, 999), 100);
	assert_int_equal(limiter_passes_of(none, 0, 9), 0);
}

static void a_coarse_clock_costs_a_source_at_the_rate_nothing(void **state)
{
	AUTO_FREE struct limiter *limiter = limiter_of("a traffic=udp rate=1/s", NULL);

	(void)state;
	limiter->clock.tick = 10 * MILLISECOND;
	limiter = limiter_of("a traffic=udp rate=1000/s burst=1", limiter);
	for (int tick = 0; tick < 100; tick++, limiter->clock.start += 20 * MILLISECOND)
		assert_int_equal(limiter_passes_of(limiter, 0, 20), 20);
}

/* There are more sources over the limit than the table has ways. */
static void a_source_at_the_rate_loses_nothing_in_a_full_table(void **state)
{
	AUTO_FREE struct limiter *limiter =
		limiter_of("a traffic=udp rate=1/s burst=1 ban=1h", NULL);

	(void)state;
	for (int second = 0; second < 5; second++, limiter->clock.start += BW_SECOND) {
		for (uint32_t i = 0; i < 200000; i++)
			limiter_passes_of(limiter, forged_source(), 2);
		for (uint32_t source = 0; source < 50000; source++)
			assert_true(limiter_passes(limiter, source));
	}
}

/*
 * SOURCES send at twice the rate, with @forged packets between any two of each. Returns what they
 * get through after @settling packets each, in hundredths of the rate.
 */
static uint64_t share_amid_forged(const char *text, uint32_t forged, uint32_t settling)
{
	AUTO_FREE struct limiter *limiter = limiter_of(text, NULL);
	const int64_t gap = limiter->rules.limit[0].packet_cost / 2;
	const uint32_t measured = 20;
	uint64_t passed = 0;

	for (uint32_t round = 0; round < settling + measured; round++) {
		for (uint32_t source = 0; source < SOURCES; source++) {
			const bool passes = limiter_passes(limiter, source);

			passed += passes && round >= settling;
			for (uint32_t i = 0; i < forged / SOURCES; i++)
				assert_true(limiter_passes(limiter, forged_source()));
			limiter->clock.start += gap / SOURCES;
		}
	}
	return passed * 100 / (SOURCES * measured / 2);
}

static void twice_the_rate_is_held_while_forged_sources_pass_by(void **state)
{
	(void)state;
	/* 10M a second, and then 70,000 a second against a limit so slow that they fill the table.
	 */
	assert_in_range(share_amid_forged("a traffic=udp rate=100/s burst=5", 50000, 30), 99, 105);
	assert_in_range(share_amid_forged("a traffic=udp rate=10/m burst=5", 200000, 40), 99, 105);
}

struct sender {
	struct limiter *limiter;
	uint32_t passed;
};

static void *send_and_move_the_clock(void *context)
{
	struct sender *sender = context;

	for (int step = 0; step < 500; step++) {
		__atomic_fetch_add(&sender->limiter->clock.start, MILLISECOND, __ATOMIC_RELAXED);
		sender->passed += limiter_passes_of(sender->limiter, 0, 4000);
	}
	return NULL;
}

static void a_source_on_two_processors_has_one_budget(void **state)
{
	AUTO_FREE struct limiter *limiter = limiter_of("a traffic=udp rate=2M/s burst=10k", NULL);
	struct sender own = { limiter, 0 }, other = own;
	pthread_t thread;

	(void)state;
	assert_int_equal(pthread_create(&thread, NULL, send_and_move_the_clock, &other), 0);
	send_and_move_the_clock(&own);
	assert_int_equal(pthread_join(thread, NULL), 0);
	assert_in_range(own.passed + other.passed, 1990000, 2200000);
}

static size_t bans_in_force(const struct limiter *limiter)
{
	AUTO_VEC struct vec bans = { 0 };

	limit_bans_read(limiter, &bans);
	return bans.count;
}

static void a_ban_lasts_its_time_and_forgives_no_debt(void **state)
{
	AUTO_FREE struct limiter *limiter = limiter_of("a traffic=udp rate=60/h ban=10m", NULL);

	(void)state;
	assert_int_equal(limiter_passes_of(limiter, 0, 99), 60);
	limiter->clock.start += 10 * MINUTE - 2;
	assert_false(limiter_passes(limiter, 0));
	assert_int_equal(bans_in_force(limiter), 1);
	limiter->clock.start += 2;
	assert_int_equal(bans_in_force(limiter), 0);
	assert_int_equal(limiter_passes_of(limiter, 0, 10), 10);
	assert_int_equal(bans_in_force(limiter), 0);
	assert_false(limiter_passes(limiter, 0));
	assert_int_equal(bans_in_force(limiter), 1);
}

static void the_log_gives_each_ban_once_and_the_last_of_too_many(void **state)
{
	AUTO_FREE struct limiter *limiter = limiter_of("a traffic=udp rate=0 ban=1m", NULL);
	const struct bw_flow last = numbered_source(BW_BAN_LOG_RECORDS + 9);
	AUTO_VEC struct vec bans = { 0 };
	const struct limit_ban *ban;

	(void)state;
	for (uint32_t source = 0; source < BW_BAN_LOG_RECORDS + 10; source++)
		limiter_passes(limiter, source);
	limit_bans_take_new(limiter, &bans);
	limit_bans_take_new(limiter, &bans);
	assert_int_equal(bans.count, BW_BAN_LOG_RECORDS);
	ban = (struct limit_ban *)bans.items + bans.count - 1;
	assert_true(entry_holds(&ban->entry, &last));
	assert_int_equal(span_prefix_length(&ban->entry.src, BW_IPV6), 64);
	assert_string_equal(ban->owner, "limit-a");
}

static void a_new_rate_keeps_the_bans_and_forgets_the_debts(void **state)
{
	AUTO_FREE struct limiter *limiter = limiter_of("a traffic=udp rate=10/h ban=10m", NULL);

	(void)state;
	assert_int_equal(limiter_passes_of(limiter, 0, 11), 10);
	assert_int_equal(limiter_passes_of(limiter, 1, 8), 8);
	assert_int_equal(limiter_passes_of(limiter, 2, 8), 8);
	limiter = limiter_of("a traffic=udp rate=10/h ban=10m", limiter);
	assert_int_equal(limiter_passes_of(limiter, 1, 9), 2);
	limiter = limiter_of("a traffic=udp rate=50/s ban=1h", limiter);
	assert_int_equal(limiter_passes_of(limiter, 2, 50), 50);
	limiter->clock.start += 10 * MINUTE - 2;
	assert_int_equal(bans_in_force(limiter), 2);
	limiter->clock.start += 2;
	assert_int_equal(limiter_passes_of(limiter, 0, 51), 50);
	limiter = limiter_of("a traffic=udp rate=50/s", limiter);
	assert_true(limiter_passes(limiter, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_burst_passes_whole_and_then_the_rate),
		cmocka_unit_test(a_coarse_clock_costs_a_source_at_the_rate_nothing),
		cmocka_unit_test(a_source_at_the_rate_loses_nothing_in_a_full_table),
		cmocka_unit_test(twice_the_rate_is_held_while_forged_sources_pass_by),
		cmocka_unit_test(a_source_on_two_processors_has_one_budget),
		cmocka_unit_test(a_ban_lasts_its_time_and_forgives_no_debt),
		cmocka_unit_test(the_log_gives_each_ban_once_and_the_last_of_too_many),
		cmocka_unit_test(a_new_rate_keeps_the_bans_and_forgets_the_debts),
	};

	random_seed(1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
