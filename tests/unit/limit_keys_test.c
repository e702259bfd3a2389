// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a limit's keys take, refuse and print. */
#include "support/harness.h"
#include "support/limits.h"

static void a_limit_prints_as_it_means(void **state)
{
	static const char *const cases[][2] = {
		{ "a rate=10k/s traffic=UDP per=host", "traffic=udp rate=10000/s" },
		{ "a traffic=all rate=0/m ban=90", "traffic=all rate=0 ban=1m30s" },
		{ "a traffic=icmp rate=1.5Mbit/s burst=2000kbit per=all regulars=1w",
		  "traffic=icmp rate=1500kbit/s burst=2Mbit per=all regulars=7d" },
		{ "a traffic=syn rate=3/d per=24,48 ports=tcp/22 ports=tcp/80-90 bogons=on",
		  "traffic=syn ports=tcp/22,tcp/80-90 rate=3/d per=24,48 bogons=yes" },
		{ "a traffic=fragments rate=1/h per=destination interfaces=wan*,ppp0 count-only=yes",
		  "traffic=fragments rate=1/h per=destination interfaces=wan*,ppp0 count-only=yes" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct limit limit = limit_of(cases[i][0]);
		AUTO_FREE char *keys = limit_describe(&limit);
		AUTO_FREE char *text = must_printf("a %s", keys);
		const struct limit again = limit_of(text);

		assert_string_equal(keys, cases[i][1]);
		assert_memory_equal(&limit, &again, sizeof(limit));
	}
}

static void what_is_unclear_or_could_never_apply_is_refused(void **state)
{
	static const char *const cases[][2] = {
		{ "rate=100", "for each s, m, h or d" },
		{ "rate=100/min", "for each s, m, h or d" },
		{ "rate=0.5/s", "for each s, m, h or d" },
		{ "rate=-1/s", "for each s, m, h or d" },
		{ "rate=50MB/s", "for each s, m, h or d" },
		{ "rate=0/x", "for each s, m, h or d" },
		{ "rate=1G/s", "the most is 100M/s" },
		{ "rate=100bit/s", "from 1kbit/s" },
		{ "rate=1Mbit/s burst=200", "both in bits" },
		{ "rate=1/d burst=400", "a year's worth" },
		{ "rate=0 burst=5", "passes nothing" },
		{ "rate=1/s burst=0", "a number of packets" },
		{ "rate=1/s per=24", "such as 24,48" },
		{ "rate=1/s per=48,24", "such as 24,48" },
		{ "rate=1/s per=0,48", "such as 24,48" },
		{ "rate=1/s per=65560,48", "such as 24,48" },
		{ "rate=1/s regulars=1h", "a shared budget" },
		{ "rate=1/s per=all ban=1h", "a source to blame" },
		{ "rate=1/s per=32,128 ban=1h", "than a /64" },
		{ "rate=1/s per=24,48 ban=1h regulars=1h", "either ban or regulars" },
		{ "rate=1/s ban=500ms", "whole seconds" },
		{ "rate=1/s ports=tcp/22 source-ports=udp/53", "the same protocols" },
		{ "rate=1/s traffic=udp ports=tcp/22", "no TCP ports" },
		{ "rate=1/s traffic=fragments source-ports=udp/53", "show no ports" },
		{ "rate=1/s colour=red", "the keys of a limit" },
		{ "rate=1/s traffic=tcp", "write syn" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		AUTO_FREE char *text = must_printf("a traffic=all %s", cases[i][0]);
		struct limit limit;
		const char *problem = limit_parse(text, &limit) ?: "it is accepted";

		if (!strstr(problem, cases[i][1]))
			fail_msg("%s: %s", text, problem);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_limit_prints_as_it_means),
		cmocka_unit_test(what_is_unclear_or_could_never_apply_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
