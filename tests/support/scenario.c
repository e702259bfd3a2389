// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The addresses are 4,096 blocks of 64 in each family. IPv4 blocks lie ever further apart, so that
 * the tree is deep in one place and flat in another. An offset in a block has one purpose.
 */
#include <arpa/inet.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <setjmp.h>
#include <cmocka.h>

#include "base/memory.h"
#include "support/scenario.h"

#define DIRECTORY "/run/scenario"
#define BLOCKS 4096

enum offset {
	ALWAYS = 0,
	IN_EDITION = 2, /* plus the edition */
	RANGE = 8,	/* and up to 31 more; a live allowance covers the first */
	ALLOWED = 9,
	PORT_RULE = 48, /* eight */
	TUPLE = 56,
	BAN = 57,
	BANNED_PREFIX = 60, /* four */
};

enum service {
	ADDRESS_ALONE,
	TCP_443,
	TCP_22,
	UDP_22,
	SERVICES
};
enum {
	HOSTS = 1,
	RANGES,
	FLOWS
};

struct place {
	bool ipv6;
	enum service service;
	uint32_t block, offset;
};

static struct place place_of(uint32_t index)
{
	const uint32_t address = index / 8 * 0x9e3779b1U % (BLOCKS * 64);

	return (struct place){ index % 2, index / 2 % SERVICES, address / 64, address % 64 };
}

static struct bloomwall_key key_at(struct place at)
{
	struct bloomwall_key key = { .family = at.ipv6 ? AF_INET6 : AF_INET };

	key.src[0] = htonl(at.ipv6 ? 0x2a000000 + at.block / 16 :
				     0x0b000000 + at.block * at.block * 64 + at.offset);
	key.src[3] = htonl(at.ipv6 ? at.block * 64 + at.offset : 0);
	if (at.service == ADDRESS_ALONE)
		return key;
	key.dst[0] = htonl(at.ipv6 ? 0x20010db8 : 0xc0000201);
	key.protocol = at.service == UDP_22 ? IPPROTO_UDP : IPPROTO_TCP;
	key.src_port = htons(40000);
	key.dst_port = htons(at.service == TCP_443 ? 443 : 22);
	return key;
}

struct bloomwall_key scenario_key(uint32_t index)
{
	return key_at(place_of(index));
}

static uint16_t list_at(int edition, struct place at)
{
	if (at.offset == ALWAYS || at.offset == IN_EDITION + (uint32_t)edition)
		return HOSTS;
	if (at.block % 3 == (uint32_t)edition && at.offset - RANGE <= at.block % 32)
		return at.offset == RANGE + 4 ? HOSTS : RANGES;
	if (at.block % 7 == 0 && at.offset - PORT_RULE < 8 && at.service == TCP_22)
		return FLOWS;
	return at.block % 4 == 0 && at.offset == TUPLE && at.service == TCP_443 ? FLOWS : 0;
}

struct bloomwall_answer scenario_answer(int edition, uint32_t index)
{
	const struct place at = place_of(index);
	const uint16_t list = list_at(edition, at);

	if ((at.block % 16 == 0 && at.offset == BAN) ||
	    (at.block % 256 == 0 && at.offset >= BANNED_PREFIX))
		return (struct bloomwall_answer){ BLOOMWALL_BLOCKED, BLOOMWALL_ANSWER_BANNED, 0 };
	if (list && ((at.block % 5 == 0 && at.offset == ALLOWED) ||
		     (at.block % 32 == 0 && at.offset == RANGE)))
		return (struct bloomwall_answer){ BLOOMWALL_CLEAR, BLOOMWALL_ANSWER_ALLOWED, 0 };
	return (struct bloomwall_answer){ list ? BLOOMWALL_BLOCKED : BLOOMWALL_CLEAR, 0, list };
}

struct address_text {
	char text[INET6_ADDRSTRLEN];
};

static struct address_text text_at(struct place at, uint32_t offset)
{
	struct address_text address;
	struct bloomwall_key key;

	at.offset = offset;
	key = key_at(at);
	inet_ntop(key.family, key.src, address.text, sizeof(address.text));
	return address;
}

enum file {
	HOSTS_FILE,
	RANGES_FILE,
	FLOWS_FILE,
	ALLOW_FILE,
	BANS_FILE,
	PARDONS_FILE,
	FILES
};

static void write_block(FILE *const file[FILES], int edition, struct place at)
{
	const uint32_t block = at.block, last = RANGE + block % 32;

	fprintf(file[HOSTS_FILE], "%s\n%s\n", text_at(at, ALWAYS).text,
		text_at(at, IN_EDITION + edition).text);
	if (block % 3 == (uint32_t)edition)
		fprintf(file[RANGES_FILE], "%s-%s\n", text_at(at, RANGE).text,
			text_at(at, last).text);
	if (block % 3 == (uint32_t)edition && last >= RANGE + 4)
		fprintf(file[HOSTS_FILE], "%s\n", text_at(at, RANGE + 4).text);
	if (block % 7 == 0)
		fprintf(file[FLOWS_FILE], at.ipv6 ? "tcp %s/125 -> *:22\n" : "tcp %s/29 -> *:22\n",
			text_at(at, PORT_RULE).text);
	if (block % 4 == 0)
		fprintf(file[FLOWS_FILE],
			at.ipv6 ? "tcp [%s]:40000 -> [2001:db8::]:443\n" :
				  "tcp %s:40000 -> 192.0.2.1:443\n",
			text_at(at, TUPLE).text);
	if (block % 5 == 0)
		fprintf(file[ALLOW_FILE], "%s\n", text_at(at, ALLOWED).text);
	if (block % 16 == 0)
		fprintf(file[BANS_FILE], "%s\n", text_at(at, BAN).text);
	if (block % 256 == 0)
		fprintf(file[BANS_FILE], "%s/%d\n", text_at(at, BANNED_PREFIX).text,
			at.ipv6 ? 126 : 30);
	if (block % 32 == 0)
		fprintf(file[PARDONS_FILE], "%s\n", text_at(at, RANGE).text);
}

static void write_edition(int edition)
{
	static const char *const names[] = {
		"hosts", "ranges", "flows", "allow", "bans", "pardons"
	};
	FILE *file[FILES];

	for (int i = 0; i < FILES; i++) {
		AUTO_FREE char *path = must_printf(DIRECTORY "/%s.%d", names[i], edition);

		file[i] = must(fopen(path, "w"));
	}
	for (uint32_t i = 0; i < 2 * BLOCKS; i++)
		write_block(file, edition, (struct place){ .ipv6 = i % 2, .block = i / 2 });
	for (int i = 0; i < FILES; i++)
		assert_int_equal(fclose(file[i]), 0);
}

void scenario_run(const char *format, ...)
{
	AUTO_FREE char *command = NULL, *script = NULL;
	va_list arguments;

	va_start(arguments, format);
	assert_true(vasprintf(&command, format, arguments) > 0);
	va_end(arguments);
	mkdir(DIRECTORY, 0755);
	script =
		must_printf("cd " DIRECTORY " && log=$(exec 2>&1; %s) || ! echo \"$log\"", command);
	if (system(script))
		fail_msg("this failed: %s", command);
}

static bool has_live_entries;

void scenario_load(int edition)
{
	static bool written[2];

	mkdir(DIRECTORY, 0755);
	if (!written[edition])
		write_edition(edition);
	written[edition] = true;
	scenario_run("echo " SCENARIO_LISTED_TEXT
		     " >words && bloomwall load --force --allow allow.%d "
		     "hosts=hosts.%d ranges=ranges.%d flows=flows.%d --text words",
		     edition, edition, edition, edition);
	if (!has_live_entries)
		scenario_run("bloomwall add - <bans.%d && bloomwall allow - <pardons.%d", edition,
			     edition);
	has_live_entries = true;
}

void scenario_unload(void)
{
	scenario_run("bloomwall unload");
	has_live_entries = false;
}
