// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What holds while lists and bans change under traffic, and what outlasts the change. */
#include <ctype.h>

#include "support/testbed.h"
#include "support/traffic.h"

static const char *const always_listed[] = { "203.0.113.7", "198.51.100.9", "2001:db8::7",
					     "2001:db8:1::9", NULL };
static const char *const never_listed[] = { "203.0.113.6",  "198.51.101.0", "2001:db8::6",
					    "2001:db8:2::", "203.0.113.99", NULL };

static void add_entry(struct vec *rules, const char *text)
{
	assert_true(rule_parse(text, vec_push(rules, struct rule)));
}

/*
 * Odd rounds both list and allow 203.0.113.99, so a packet that saw the lists of one round and the
 * allowlist of the next would drop.
 */
static void load_round(size_t round, size_t filler)
{
	AUTO_POLICY struct policy policy = { 0 };
	AUTO_LISTS struct vec lists = { 0 };
	struct vec *rules = &policy_add_list(&policy, "steady")->rules;

	add_entry(rules, "203.0.113.7");
	add_entry(rules, "2001:db8::7");
	add_entry(rules, "198.51.100.0/24");
	add_entry(rules, "2001:db8:1::/48");
	if (round % 2) {
		add_entry(rules, "203.0.113.99");
		add_entry(&policy.allowlist, "203.0.113.99");
	}
	testbed_lists(&policy, &lists);
	for (uint32_t i = 0; i < filler; i++)
		list_add_host4(lists.items, 0x2d000000 + round + i, i);
	testbed_load(&policy, &lists);
}

static void reloads_under_traffic_never_change_a_verdict_that_both_sets_share(void **state)
{
	static const size_t fillers[] = { 0, 10, 50000, 100, 50000, 50000, 0, 600000 };

	(void)state;
	load_round(0, 0);
	traffic_start(always_listed, never_listed);
	for (size_t round = 1; round <= sized(14, 200, 2000); round++) {
		load_round(round, fillers[round % ARRAY_SIZE(fillers)]);
		assert_true(testbed_drops_key("203.0.113.7"));
	}
	traffic_stop();
}

static void add_live_entry(struct vec *bans, const char *text, bool allows)
{
	struct live_rule live_rule = { .allows = allows, .until = BW_FOREVER, .owner = "" };

	assert_true(rule_parse(text, &live_rule.rule));
	*vec_push(bans, struct ban) = live_rule_as_ban(&live_rule);
}

static void bans_stay_in_force_while_their_table_grows_and_shrinks(void **state)
{
	AUTO_VEC struct vec steady = { 0 };

	(void)state;
	TESTBED_LOAD(NULL, "203.0.113.99", "198.51.101.0");
	add_live_entry(&steady, "203.0.113.7", false);
	add_live_entry(&steady, "2001:db8::7", false);
	add_live_entry(&steady, "198.51.100.0/24", false);
	add_live_entry(&steady, "2001:db8:1::/48", false);
	add_live_entry(&steady, "203.0.113.99", true);
	add_live_entry(&steady, "198.51.101.0/30", true);
	testbed_add_bans(&steady);
	traffic_start(always_listed, never_listed);
	for (uint32_t round = 0; round < sized(3, 40, 400); round++) {
		AUTO_VEC struct vec passing = { 0 };

		for (uint32_t i = 0; i < (round % 2 ? 6000 : 900); i++) {
			const struct bw_addr first = { { 0x2d000000 + round + 4 * i } };
			const struct bw_addr last = { { first.word[0] + (i % 100 == 0) } };

			*vec_push(&passing, struct ban) =
				ban_of(entry_from_span((struct bw_span){ first, last }, BW_IPV4),
				       BW_LIVE_BAN, BW_FOREVER);
		}
		assert_int_equal(testbed_add_bans(&passing), passing.count);
		testbed_del_bans(&passing);
	}
	traffic_stop();
	testbed_del_all_live();
}

/* List "a" holds 192.0.2.97, its letter's code, and so on. A capital one only counts. */
static void load_named(const char *letters)
{
	AUTO_POLICY struct policy policy = { 0 };

	for (; *letters; letters++) {
		const char name[] = { (char)tolower(*letters), '\0' };
		const uint32_t host = 0xc0000200 + name[0];
		struct model_list *list = policy_add_list(&policy, name);

		list->options.mode = isupper(*letters) ? BW_MODE_COUNT : BW_MODE_DROP;
		rules_add(&list->rules, (struct rule){ .src = { host, host } });
	}
	testbed_load(&policy, NULL);
}

static void hit(const char *letters)
{
	for (; *letters; letters++)
		testbed_drops(&(struct packet){ .src = 0xc0000200 + *letters });
}

static void counters_follow_list_names_across_reloads(void **state)
{
	const uint64_t dropped = testbed_totals().dropped.packets;

	(void)state;
	load_named("abC");
	hit("abbccc");
	load_named("Cdba");
	hit("a");
	assert_int_equal(testbed_list_count("a").packets, 2);
	assert_int_equal(testbed_list_count("b").packets, 2);
	assert_int_equal(testbed_list_count("c").packets, 3);
	assert_int_equal(testbed_list_count("d").packets, 0);

	load_named("d");
	load_named("efd");
	hit("f");
	assert_int_equal(testbed_list_count("e").packets, 0);
	assert_int_equal(testbed_list_count("f").packets, 1);
	assert_int_equal(testbed_totals().dropped.packets - dropped, 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(
			reloads_under_traffic_never_change_a_verdict_that_both_sets_share,
			traffic_teardown),
		cmocka_unit_test_teardown(bans_stay_in_force_while_their_table_grows_and_shrinks,
					  traffic_teardown),
		cmocka_unit_test(counters_follow_list_names_across_reloads),
	};

	return cmocka_run_group_tests(tests, testbed_setup, NULL);
}
