// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "support/routing.h"

#include "support/generate.h"

#define KEYS 256

int routing_setup(void **state)
{
	if (testbed_setup(state))
		return -1;
	if (getenv("BLOOMWALL_VM"))
		testbed_shell("modprobe veth");
	testbed_shell("ip link add wan0 type veth peer name lan0");
	return 0;
}

void routing_load(struct policy *policy, uint64_t seed)
{
	AUTO_VEC struct vec live_rules = { 0 };

	generate_start(seed);
	generate_policy(policy);
	generate_routing(policy);
	testbed_del_all_live();
	testbed_load(policy, NULL);
	for (size_t left = random_below(8); left; left--)
		*vec_push(&live_rules, struct live_rule) = generate_live_rule();
	testbed_add_live(policy, &live_rules);
}

static struct bloomwall_key key_of(const struct packet *query)
{
	const struct bw_flow flow = packet_query(query);
	struct bloomwall_key key = { .src_port = htons(flow.src_port),
				     .dst_port = htons(flow.dst_port),
				     .family = flow.family == BW_IPV4 ? AF_INET : AF_INET6,
				     .protocol = flow.protocol };

	for (size_t word = 0; word < ARRAY_SIZE(key.src); word++) {
		key.src[word] = htonl(flow.src.word[word]);
		key.dst[word] = htonl(flow.dst.word[word]);
	}
	return key;
}

static struct packet query_for(const struct policy *policy, enum bloomwall_format format)
{
	const enum bw_family family = format == BLOOMWALL_FORMAT_IPV4 ? BW_IPV4 : BW_IPV6;
	struct packet packet;

	do
		packet = generate_routed_packet(policy);
	while (format != BLOOMWALL_FORMAT_KEY && packet.family != family);
	if (format != BLOOMWALL_FORMAT_KEY)
		packet.protocol = 0;
	return packet_as_asked(&packet);
}

static void compare_format(const struct policy *policy, struct asker asker,
			   enum bloomwall_format format, size_t key_bytes)
{
	static struct bloomwall_key keys[KEYS];
	struct bloomwall_answer answers[KEYS];
	AUTO_FREE struct packet *queries = must_calloc(KEYS, sizeof(*queries));

	for (size_t i = 0; i < KEYS; i++) {
		struct bloomwall_key key;

		queries[i] = query_for(policy, format);
		key = key_of(&queries[i]);
		memcpy((char *)keys + i * key_bytes,
		       format == BLOOMWALL_FORMAT_KEY ? (void *)&key : key.src, key_bytes);
	}
	assert_int_equal(asker.ask(asker.source, format, keys, KEYS, answers), 0);
	for (size_t i = 0; i < KEYS; i++) {
		const struct judgement expected = model_judge(policy, &queries[i]);

		if (!!answers[i].verdict != fate_drops(expected.fate) ||
		    answers[i].list != expected.list)
			fail_msg("%s gets verdict %u of list %u, not fate %d of list %u",
				 packet_key(&queries[i]).text, answers[i].verdict, answers[i].list,
				 expected.fate, expected.list);
	}
}

void routing_compare(const struct policy *policy, struct asker asker)
{
	compare_format(policy, asker, BLOOMWALL_FORMAT_KEY, sizeof(struct bloomwall_key));
	compare_format(policy, asker, BLOOMWALL_FORMAT_IPV4, sizeof(struct in_addr));
	compare_format(policy, asker, BLOOMWALL_FORMAT_IPV6, sizeof(struct in6_addr));
}
