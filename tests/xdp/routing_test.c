// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* `match`, `invert`, `interfaces`, `exempt` and `inbound`, at each hook and in the library. */
#include "policy/reasons.h"
#include "report/terminal.h"
#include "support/generate.h"
#include "support/requests.h"
#include "support/routing.h"

static const char *const interfaces[] = { "wan0", "lan0" };
static const enum bw_hook arriving[] = { BW_HOOK_MAIN, BW_HOOK_INGRESS };

static bool is_mapped(enum bw_family family, u128 address)
{
	return family == BW_IPV6 && address >> 32 == 0xffff;
}

/* Returns how many replies passed only because they were asked for. */
static size_t compare_replies(const struct policy *policy, const char *interface, size_t count)
{
	const uint32_t index = if_nametoindex(interface);
	size_t admitted = 0;

	while (count--) {
		const struct packet request =
			as_request(generate_routed_packet(policy), random_below(REQUEST_FORMS));
		const struct packet reply = reply_to(&request);
		struct crossing crossing = { .interface = interface };
		const enum fate unasked = model_judge_at(policy, &reply, crossing).fate;
		bool drops;

		if (is_mapped(request.family, request.src) !=
		    is_mapped(request.family, request.dst))
			continue;
		crossing.answers_request = !testbed_drops_on(BW_HOOK_EGRESS, index, &request);
		drops = testbed_drops_on(random_of(arriving), index, &reply);
		if (drops != fate_drops(model_judge_at(policy, &reply, crossing).fate))
			fail_msg("on %s, the reply %s of protocol %u %s", interface,
				 packet_key(&reply).text, reply.protocol,
				 drops ? "drops" : "passes");
		admitted += fate_drops(unasked) && !drops;
	}
	return admitted;
}

/* Fewer in a row than one budget holds. */
#define MTU_ERRORS 45

static struct packet generate_mtu_error(const struct policy *policy)
{
	static struct packet sent;
	struct packet router, error;

	do {
		sent = generate_routed_packet(policy);
		router = generate_packet(policy);
	} while (router.family != sent.family || is_mapped(router.family, router.src) ||
		 is_mapped(sent.family, sent.src) || is_mapped(sent.family, sent.dst));
	sent.piece = WHOLE;
	sent.options %= 8;
	error = packet_too_big(&sent, router.src);
	error.vlan_tags = router.vlan_tags;
	error.options = router.options % 8;
	error.dst ^= one_in(16);
	error.icmp_code ^= one_in(16);
	return error;
}

/* `why` must have a line that applies for the list that decides. */
static void compare_reasons(const struct policy *policy, size_t count)
{
	const struct model_list *lists = policy->lists.items;
	AUTO_SLOTS struct slots slots = { 0 };

	assert_int_equal(slots_open_loaded(&slots, &terminal), 0);
	while (count--) {
		const struct packet packet = generate_routed_packet(policy),
				    query = packet_as_asked(&packet);
		const struct bw_flow flow = packet_query(&query);
		const struct entry subject = entry_from_flow(&flow);
		const uint32_t list = model_judge(policy, &query).list;
		AUTO_REASONS struct reasons reasons = { 0 };
		const struct list_reason *reason;
		bool explained = false;

		if (!list || is_mapped(query.family, query.src))
			continue;
		reasons_find(&reasons, &slots, &subject);
		vec_for_each(reason, &reasons.lists)
			explained |= reason->applies &&
				     reason->lacking == reason->list->options.invert &&
				     !strcmp(reason->list->name, lists[list - 1].name);
		if (!explained)
			fail_msg("no reason of list %u for %s", list, packet_key(&query).text);
	}
}

static void every_hook_and_the_library_agree_with_the_model(void **state)
{
	const size_t packets = sized(100, 500, 5000);
	struct bloomwall *handle;
	size_t admitted = 0;

	(void)state;
	assert_int_equal(bloomwall_open_pins(&handle, NULL), 0);
	for (uint64_t seed = 1; seed <= sized(3, 12, 400); seed++) {
		AUTO_POLICY struct policy policy = { 0 };

		routing_load(&policy, seed);
		for (size_t i = 0; i < ARRAY_SIZE(interfaces); i++) {
			requests_forget();
			testbed_compare_at(&policy, generate_routed_packet, packets, BW_HOOK_MAIN,
					   interfaces[i]);
			testbed_compare_at(&policy, generate_routed_packet, packets,
					   BW_HOOK_INGRESS, interfaces[i]);
			requests_forget();
			testbed_compare_at(&policy, generate_routed_packet, packets, BW_HOOK_EGRESS,
					   interfaces[i]);
			requests_forget();
			testbed_compare_at(&policy, generate_mtu_error, MTU_ERRORS, arriving[i],
					   interfaces[i]);
			admitted += compare_replies(&policy, interfaces[i], packets);
		}
		compare_reasons(&policy, packets / 2);
		routing_compare(&policy, asker_of_batches(handle));
		routing_compare(&policy, asker_of_singles(handle));
	}
	bloomwall_close(handle);
	printf("# %zu replies passed only because they were asked for\n", admitted);
	assert_true(admitted || sized(true, false, false));
}

/* The program and the library leave out what a policy does not use, and must miss nothing. */
static void policies_of_few_features_agree_with_the_model(void **state)
{
	struct bloomwall *handle;

	(void)state;
	testbed_del_all_live();
	assert_int_equal(bloomwall_open_pins(&handle, NULL), 0);
	for (uint64_t seed = 1; seed <= sized(3, 100, 3000); seed++) {
		AUTO_POLICY struct policy policy = { 0 };

		generate_start(seed);
		generate_sparse_policy(&policy);
		testbed_load(&policy, NULL);
		requests_forget();
		testbed_compare_at(&policy, generate_packet, 300, BW_HOOK_MAIN, interfaces[0]);
		testbed_compare_at(&policy, generate_mtu_error, MTU_ERRORS, BW_HOOK_MAIN,
				   interfaces[0]);
		routing_compare(&policy, asker_of_batches(handle));
		routing_compare(&policy, asker_of_singles(handle));
	}
	bloomwall_close(handle);
}

/* These policies get the lean shapes, which read more than the source only after a hit. */
static void lists_of_addresses_in_any_mode_agree_with_the_model(void **state)
{
	const size_t packets = sized(200, 1000, 5000);
	size_t admitted = 0;

	(void)state;
	testbed_del_all_live();
	for (uint64_t seed = 1; seed <= sized(2, 12, 400); seed++) {
		AUTO_POLICY struct policy policy = { 0 };

		generate_start(seed);
		generate_modes(&policy, seed % 2);
		testbed_load(&policy, NULL);
		requests_forget();
		testbed_compare_at(&policy, generate_packet, packets, BW_HOOK_MAIN, interfaces[0]);
		admitted += compare_replies(&policy, interfaces[0], packets);
	}
	assert_true(admitted);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_hook_and_the_library_agree_with_the_model),
		cmocka_unit_test(policies_of_few_features_agree_with_the_model),
		cmocka_unit_test(lists_of_addresses_in_any_mode_agree_with_the_model),
	};

	return cmocka_run_group_tests(tests, routing_setup, NULL);
}
