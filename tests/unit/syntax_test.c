// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <arpa/inet.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "lists/syntax.h"

static const char *parse(const char *text, struct entry *entry)
{
	return entry_parse(text, strlen(text), entry, NULL);
}

static void every_spelling_reads_as_its_shortest(void **state)
{
	static const char *const cases[][2] = {
		{ " 192.000.002.010\t", "192.0.2.10" },
		{ "0.0.0.0/0", "0.0.0.0/0" },
		{ "192.0.2.1/32", "192.0.2.1" },
		{ "192.0.2.77/24", "192.0.2.0/24" },
		{ "192.0.2.0/255.255.255.128", "192.0.2.0/25" },
		{ "192.0.2.0 - 192.0.2.255", "192.0.2.0/24" },
		{ "192.0.2.1\xe2\x80\x93"
		  "192.0.2.2",
		  "192.0.2.1-192.0.2.2" },
		{ "2001:0DB8:0:0:0:0:0:1", "2001:db8::1" },
		{ "::ffff:192.0.2.0/120", "192.0.2.0/24" },
		{ "::ffff:0:0/96", "0.0.0.0/0" },
		{ "::/10", "::/10" },
		{ "TCP 203.0.113.7:40000->192.0.2.1:443",
		  "tcp 203.0.113.7:40000 -> 192.0.2.1:443" },
		{ "tcp 198.51.100.0/24 -> *:22", "tcp 198.51.100.0/24 -> *:22" },
		{ "udp *:1000-2000 -> *:*", "udp *:1000-2000 -> *" },
		{ "udp * -> 0.0.0.0/0:53", "udp 0.0.0.0/0 -> *:53" },
		{ "tcp [2001:db8::7]:* -> [2001:db8:2::/48]:25",
		  "tcp [2001:db8::7] -> [2001:db8:2::/48]:25" },
	};
	struct entry entry, again;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_null(parse(cases[i][0], &entry));
		assert_string_equal(entry_format(&entry).text, cases[i][1]);
		assert_null(parse(cases[i][1], &again));
		assert_memory_equal(&entry, &again, sizeof(entry));
	}
}

static void damaged_entries_are_refused_with_their_cause(void **state)
{
	static const char *const cases[][2] = {
		{ "", "not an IP" },
		{ "404", "not an IP" },
		{ "203.0.113", "not an IP" },
		{ "192.0.2.256", "not an IP" },
		{ "192.0.2.1000", "not an IP" },
		{ "example.com", "not an IP" },
		{ "192.0.2.1192.0.2.2", "not an IP" },
		{ "192.0.2.12.0.2.2", "runs into" },
		{ "192.0.2.9-192.0.2.1", "reversed" },
		{ "192.0.2.1-20", "does not end" },
		{ "192.0.2.1-2001:db8::1", "mixes" },
		{ "192.0.2.0/33", "prefix length" },
		{ "192.0.2.0/", "prefix length" },
		{ "192.0.2.0/255.0.255.0", "holes" },
		{ "192.0.2.1/255.255.255.0", "dotted netmask" },
		{ "203.0.113.0/2", "cut off" },
		{ "2001:db8::/4", "cut off" },
		{ "::ffff:203.0.113.0/98", "cut off" },
		{ "tcp 192.0.2.1:80", "a flow is written" },
		{ "tcp * -> *:65536", "0 to 65535" },
		{ "tcp *:9-1 -> *", "reversed" },
		{ "tcp 192.0.2.1 -> [2001:db8::1]", "mixes" },
		{ "tcp [2001:db8::1 -> *", "missing" },
	};
	struct entry entry;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (!strstr(parse(cases[i][0], &entry) ?: "", cases[i][1]))
			fail_msg("\"%s\" is not refused as \"%s\"", cases[i][0], cases[i][1]);
}

/* Pieces of addresses, joined at random. None is zero-padded, which inet_pton() refuses. */
static void addresses_parse_as_inet_pton_parses_them(void **state)
{
	static const char *const pieces[] = { "1", "25", "255", "256",	  "fE",	    "abcd", ":",
					      ":", "::", ".",	"1:2:3:", "7.8.9.", "g" };
	unsigned short seed[3] = { 1 };
	unsigned int valid = 0;

	(void)state;
	for (unsigned int round = 0; round < 500000; round++) {
		char text[64] = "", *end = text;
		struct bw_flow flow, expected = { .family = BW_IPV4 };
		bool good;

		for (long count = 1 + nrand48(seed) % 9; count; count--)
			end = stpcpy(end, pieces[nrand48(seed) % ARRAY_SIZE(pieces)]);
		if (strchr(text, ':'))
			expected.family = BW_IPV6;
		good = inet_pton(expected.family == BW_IPV4 ? AF_INET : AF_INET6, text,
				 expected.src.word);
		if (good == !!key_parse(text, end - text, &flow))
			fail_msg("%s is judged wrongly", text);
		if (!good)
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(expected.src.word); i++)
			expected.src.word[i] = ntohl(expected.src.word[i]);
		bw_flow_unmap(&expected);
		assert_memory_equal(&flow, &expected, sizeof(flow));
		valid++;
	}
	assert_true(valid > 10000);
}

static void a_key_is_one_address_or_a_full_tuple(void **state)
{
	static const char tuple[] = "udp 192.0.2.1:53 -> 192.0.2.2:1024",
			  partial[] = "udp 192.0.2.1 -> 192.0.2.2:1";
	struct bw_flow flow;

	(void)state;
	assert_null(key_parse(tuple, strlen(tuple), &flow));
	assert_true(flow.protocol == BW_UDP && flow.src_port == 53 && flow.dst_port == 1024);
	assert_non_null(key_parse(partial, strlen(partial), &flow));
	assert_non_null(key_parse("192.0.2.0/24", 12, &flow));
	assert_null(key_parse("192.0.2.199", 9, &flow));
	assert_int_equal(flow.src.word[0], 0xc0000201);
}

static void ports_keep_their_protocol_and_bad_ones_add_nothing(void **state)
{
	static const struct port_range expected[] = { { 22, 22, BW_TCP },
						      { 8000, 8080, BW_TCP },
						      { 53, 53, BW_UDP } };
	static const char *const bad[] = { "",		"22",	     "tcp/",  "tcp/22,",
					   "tcp/70000", "tcp/22 25", "sctp/1" };
	struct list_options options = { 0 };

	(void)state;
	assert_null(ports_parse("tcp/22,8000-8080, udp/53", &options));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_non_null(ports_parse(bad[i], &options));
	assert_int_equal(options.port_count, ARRAY_SIZE(expected));
	assert_memory_equal(options.ports, expected, sizeof(expected));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_reads_as_its_shortest),
		cmocka_unit_test(damaged_entries_are_refused_with_their_cause),
		cmocka_unit_test(addresses_parse_as_inet_pton_parses_them),
		cmocka_unit_test(a_key_is_one_address_or_a_full_tuple),
		cmocka_unit_test(ports_keep_their_protocol_and_bad_ones_add_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
