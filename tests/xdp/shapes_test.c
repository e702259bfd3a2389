// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Every shape of the program loads and filters, and the verifier has room to spare. The guests run
 * this once for each version of clang.
 */
#include <bpf/bpf.h>
#include <sys/utsname.h>

#include "bans/live.h"
#include "client/published.h"
#include "kernel/objects.h"
#include "kernel/program.h"
#include "lists/syntax.h"
#include "report/terminal.h"
#include "support/limits.h"
#include "support/testbed.h"

#define VERIFIER_LIMIT 1000000

static const char *const hosts[] = { "203.0.113.7", "2001:db8::7", NULL };
static const char *const prefixes[] = { "203.0.113.0/29", "2001:db8::/120", NULL };
static const char *const everything[] = {
	"203.0.113.7",
	"2001:db8::7",
	"198.51.100.0/25",
	"2001:db8:1::/48",
	"tcp 198.51.100.200:1 -> 192.0.2.1:2",
	"udp [2001:db8::8]:1 -> [2001:db8::1]:2",
	"tcp 198.51.100.128/26 -> *:22",
	"udp [2001:db8:2::/48]:53 -> *",
	NULL,
};

static struct entry parsed(const char *text)
{
	struct entry entry;

	assert_null(entry_parse(text, strlen(text), &entry, NULL));
	return entry;
}

static void add_list(struct vec *lists, struct list_options options, const char *const *entries)
{
	struct list *list = vec_push(lists, struct list);

	*list = (struct list){ .path = must(strdup("made up")), .options = options };
	snprintf(list->name, sizeof(list->name), "list%zu", lists->count);
	for (uint32_t i = 0; entries[i]; i++) {
		const struct entry entry = parsed(entries[i]);

		list_add(list, &entry, i + 1);
	}
}

static void load(const struct vec *lists, double rate, const struct allowances *allowlist)
{
	testbed_load_request(&(struct load_request){
		.lists = lists, .approx.rate = rate, .allowlist = allowlist, .force = true });
}

static uint32_t verifier_cost(const struct instance *instance, const struct slots *slots,
			      enum bw_hook hook)
{
	AUTO_CLOSE const int program = program_load(instance, slots, hook, &terminal);
	struct bpf_prog_info info = { 0 };

	assert_true(program > 0);
	assert_int_equal(bw_bpf_info(program, &info, sizeof(info)), 0);
	return info.verified_insns;
}

/* Checks that the policy in force has @shape and filters. Returns the verifier's cost at @hook. */
static uint32_t check_shape(const char *name, enum bw_shape shape, enum bw_hook hook)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_SLOTS struct slots slots = { 0 };
	uint32_t cost;

	assert_true(testbed_drops_key(hosts[0]) && testbed_drops_key(hosts[1]));
	assert_false(testbed_drops_key("203.0.113.99") || testbed_drops_key("2001:db8::1:7"));
	assert_int_equal(instance_open(&instance, INSTANCE_READ, &terminal), 0);
	assert_int_equal(slots_open(&instance, &slots, &terminal), 0);
	assert_int_equal(object_for(&slots.filter, 0, false).shape, shape);
	cost = verifier_cost(&instance, &slots, hook);
	print_message("# %s, hook %d: the verifier walks %u instructions\n", name, hook, cost);
	return cost;
}

static void the_lean_shapes_load_and_filter(void **state)
{
	const struct {
		const char *name;
		enum bw_shape shape;
		enum bw_mode mode;
		const char *const *first, *const *second;
		double rate;
	} policies[] = {
		{ "hosts", BW_SHAPE_xdp_hosts, 0, hosts, hosts, 0 },
		{ "prefixes", BW_SHAPE_xdp_ranges, 0, prefixes, prefixes, 0 },
		{ "both", BW_SHAPE_xdp_sources, 0, hosts, prefixes, 0 },
		{ "approximate", BW_SHAPE_xdp_sources, 0, hosts, hosts, 1e-9 },
		{ "inbound hosts", BW_SHAPE_xdp_sources, BW_MODE_INBOUND, hosts, hosts, 0 },
		{ "both, inbound", BW_SHAPE_xdp_sources, BW_MODE_INBOUND, hosts, prefixes, 0 },
		{ "approximate, with prefixes", BW_SHAPE_xdp_sources, 0, hosts, prefixes, 1e-3 },
		{ "flows", BW_SHAPE_xdp_flows, 0, everything, hosts, 0 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(policies); i++) {
		AUTO_LISTS struct vec lists = { 0 };

		add_list(&lists, (struct list_options){ .mode = policies[i].mode },
			 policies[i].first);
		add_list(&lists, (struct list_options){ .mode = policies[i].mode },
			 policies[i].second);
		load(&lists, policies[i].rate, NULL);
		assert_in_range(check_shape(policies[i].name, policies[i].shape, BW_HOOK_MAIN), 1,
				VERIFIER_LIMIT / (i ? 3 : 20));
	}
}

/* Each kernel prunes in its own way, and the oldest must have the most room. */
static uint32_t verifier_budget(void)
{
	struct utsname system;

	assert_int_equal(uname(&system), 0);
	return VERIFIER_LIMIT / (strncmp(system.release, "6.1.", 4) ? 2 : 3);
}

/* As many as there can be, of the kinds with the most code. No test's packet is over them. */
static void set_most_limits(const char *const kinds[2])
{
	AUTO_VEC struct vec limits = { 0 };

	while (limits.count < BW_LIMITS_MAX) {
		AUTO_FREE char *text = must_printf(
			"limit%zu traffic=all ports=tcp/22 source-ports=tcp/1 rate=1Mbit/s %s",
			limits.count, kinds[limits.count % 2]);

		*vec_push(&limits, struct limit) = limit_of(text);
	}
	testbed_set_limits(&limits);
}

static void the_lean_shape_takes_the_most_limits(void **state)
{
	AUTO_LISTS struct vec lists = { 0 };

	(void)state;
	add_list(&lists, (struct list_options){ .mode = BW_MODE_INBOUND }, hosts);
	add_list(&lists, (struct list_options){ 0 }, prefixes);
	set_most_limits((const char *const[]){ "ban=1h", "per=24,48 regulars=1h" });
	load(&lists, 0, NULL);
	assert_in_range(check_shape("limits", BW_SHAPE_xdp_limits, BW_HOOK_MAIN), 1,
			verifier_budget());
}

static void every_feature_at_once_leaves_the_verifier_room(void **state)
{
	AUTO_ALLOWANCES struct allowances allowlist = { 0 };
	AUTO_LISTS struct vec lists = { 0 };
	AUTO_VEC struct vec bans = { 0 };

	(void)state;
	add_list(&lists, (struct list_options){ 0 }, everything);
	add_list(&lists, (struct list_options){ .match = BW_MATCH_BOTH, .mode = BW_MODE_INBOUND },
		 everything);
	add_list(&lists,
		 (struct list_options){ .mode = BW_MODE_COUNT,
					.interfaces = { "wan*" },
					.exempt = { 2,
						    { { parsed("192.168.7.3").src, BW_IPV4 },
						      { parsed("fd00:7::/64").src, BW_IPV6 } } } },
		 everything);
	for (size_t i = 2; everything[i]; i++) {
		*vec_push(&bans, struct ban) =
			ban_of(parsed(everything[i]), BW_LIVE_BAN, BW_FOREVER);
		allowances_add(&allowlist,
			       &(struct allowance){ parsed(everything[i]), BW_ALLOW_LISTED, 1, 0 },
			       "allowlist");
	}
	for (size_t i = 0; hosts[i]; i++)
		*vec_push(&bans, struct ban) = ban_of(parsed(hosts[i]), BW_LIVE_BAN, BW_FOREVER);
	testbed_add_bans(&bans);
	set_most_limits((const char *const[]){ "ban=1h count-only=yes interfaces=lan*",
					       "per=destination regulars=1h" });
	load(&lists, 1e-9, &allowlist);
	assert_in_range(check_shape("every feature", BW_SHAPE_xdp_general, BW_HOOK_MAIN), 1,
			verifier_budget());
	assert_in_range(check_shape("every feature", BW_SHAPE_xdp_general, BW_HOOK_EGRESS), 1,
			verifier_budget());
}

/* The shape for huge images reads a small one too. */
static void the_shapes_for_huge_images_load(void **state)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_SLOTS struct slots slots = { 0 };
	struct mapped *map = &slots.map[BW_SLOT_LISTS];
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_MMAPABLE);
	struct mapped paged;

	(void)state;
	assert_int_equal(instance_open(&instance, INSTANCE_READ, &terminal), 0);
	assert_int_equal(slots_open(&instance, &slots, &terminal), 0);
	assert_int_equal(mapped_from_fd(&paged,
					bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, 4, BW_PAGE_BYTES,
						       map->bytes / BW_PAGE_BYTES, &options),
					&terminal),
			 0);
	memcpy(paged.base, map->base, map->bytes);
	mapped_close(map);
	*map = paged;
	slots.filter.slot[BW_SLOT_LISTS] = mapped_view(map);
	assert_true(map->paged);
	print_message("# huge: the verifier walks %u instructions, and %u for tc\n",
		      verifier_cost(&instance, &slots, BW_HOOK_MAIN),
		      verifier_cost(&instance, &slots, BW_HOOK_EGRESS));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_lean_shapes_load_and_filter),
		cmocka_unit_test(the_lean_shape_takes_the_most_limits),
		cmocka_unit_test(every_feature_at_once_leaves_the_verifier_room),
		cmocka_unit_test(the_shapes_for_huge_images_load),
	};

	return cmocka_run_group_tests(tests, testbed_setup, NULL);
}
