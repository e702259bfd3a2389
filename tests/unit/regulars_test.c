// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* 10,000 regular clients against a forged flood of 100 times their shared budget. */
#include "support/limiter.h"

#define CLIENTS 10000
#define BUDGET 1000 /* packets a second, as in the limit below */
#define STEPS 100   /* in a second */

/* Packets a second. The clients take turns. */
struct traffic {
	uint32_t clients;
	uint32_t forged;
	uint32_t forged_repeats; /* how often each forged source sends again */
};

struct passed {
	uint64_t clients;
	uint64_t forged;
};

static struct limiter *start(const char *regulars)
{
	AUTO_FREE char *text =
		must_printf("a traffic=udp rate=1000/s per=all regulars=%s", regulars);

	return limiter_of(text, NULL);
}

static struct passed run(struct limiter *limiter, struct traffic traffic, uint32_t seconds)
{
	static uint32_t client;
	struct passed passed = { 0, 0 };

	for (uint32_t step = 0; step < seconds * STEPS; step++) {
		for (uint32_t i = 0; i < traffic.forged / STEPS; i++)
			passed.forged += limiter_passes_of(limiter, forged_source(),
							   1 + traffic.forged_repeats);
		for (uint32_t i = 0; i < traffic.clients / STEPS; i++)
			passed.clients += limiter_passes(limiter, client++ % CLIENTS);
		limiter->clock.start += BW_SECOND / STEPS;
	}
	return passed;
}

/* Each client comes every 20 seconds. */
static const struct traffic calm = { .clients = 500 };

static void check_flood(struct limiter *limiter, uint32_t seconds)
{
	const struct traffic flood = { .clients = calm.clients, .forged = 100 * BUDGET };
	const struct passed passed = run(limiter, flood, seconds);
	const double clients = (double)passed.clients / flood.clients / seconds;
	const double beyond_budget =
		((double)passed.forged - BUDGET * (seconds + 1)) / flood.forged / seconds;

	print_message(
		"# %.2f%% of the clients' packets pass, and %.3f%% of the flood beyond the budget\n",
		clients * 100, beyond_budget * 100);
	assert_true(clients >= 0.999);
	assert_true(beyond_budget > -0.0001 && beyond_budget < 0.005);
}

static void regulars_outlast_a_flood_of_many_times_their_time(void **state)
{
	AUTO_FREE struct limiter *limiter = start("30s");

	(void)state;
	run(limiter, calm, 20);
	check_flood(limiter, 120);
}

static void a_slow_stream_does_not_push_out_silent_regulars(void **state)
{
	AUTO_FREE struct limiter *limiter = start("1h");

	(void)state;
	run(limiter, calm, 20);
	run(limiter, (struct traffic){ .forged = BUDGET }, 3500);
	check_flood(limiter, 20);
}

static void clients_become_regulars_during_a_slow_stream(void **state)
{
	AUTO_FREE struct limiter *limiter = start("1h");

	(void)state;
	run(limiter, (struct traffic){ .forged = BUDGET }, 1500);
	run(limiter, (struct traffic){ .clients = calm.clients, .forged = BUDGET / 2 }, 40);
	run(limiter, (struct traffic){ .forged = BUDGET }, 1500);
	check_flood(limiter, 20);
}

static void a_stream_of_sources_that_come_back_fills_no_sieve(void **state)
{
	AUTO_FREE struct limiter *limiter = start("1h");
	const struct traffic stream = { .forged = BUDGET / 2, .forged_repeats = 1 };
	struct traffic both = stream;

	(void)state;
	both.clients = calm.clients;
	run(limiter, stream, 3000);
	run(limiter, both, 20);
	check_flood(limiter, 20);
}

static void a_regular_is_remembered_for_its_time_and_at_most_twice_that(void **state)
{
	AUTO_FREE struct limiter *limiter = start("10m");

	(void)state;
	run(limiter, calm, 20);
	limiter = limiter_of("a traffic=udp rate=1/d per=all regulars=10m", limiter);
	limiter->clock.start += 10 * MINUTE - 21 * BW_SECOND;
	assert_int_equal(run(limiter, calm, 20).clients, CLIENTS);
	limiter->clock.start += 20 * MINUTE;
	assert_int_equal(run(limiter, calm, 20).clients, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(regulars_outlast_a_flood_of_many_times_their_time),
		cmocka_unit_test(a_slow_stream_does_not_push_out_silent_regulars),
		cmocka_unit_test(clients_become_regulars_during_a_slow_stream),
		cmocka_unit_test(a_stream_of_sources_that_come_back_fills_no_sieve),
		cmocka_unit_test(a_regular_is_remembered_for_its_time_and_at_most_twice_that),
	};

	random_seed(1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
