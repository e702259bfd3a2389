// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Any bytes on the stdin of `add -`. Each ban must print as a line that reads back, and hold. */
#include <assert.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bans/live_table.h"
#include "bans/ban_stream.h"
#include "report/terminal.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct ban defaults = {
	.list = BW_LIVE_BAN, .until = BW_FOREVER, .owner = "", .note = ""
};

/* Others may end while this runs. */
static bool lasts(const struct ban *ban)
{
	return ban->until > bw_now() + 600 * BW_SECOND;
}

static void check_spelling(const struct ban *ban, bool dated)
{
	AUTO_FREE char *line = NULL;
	size_t length;
	FILE *out = must(open_memstream(&line, &length));
	struct ban again = defaults;
	const char *problem;
	bool blank;

	ban_print_dated(out, ban, dated ? time(NULL) + 3600 : BAN_NO_DATE);
	fclose(out);
	assert(strchr(line, '\n') == line + length - 1);
	line[length - 1] = '\0';
	problem = ban_parse(line, &again, &blank);
	assert(!problem && !blank && again.list == ban->list);
	assert(!memcmp(&again.entry, &ban->entry, sizeof(ban->entry)));
	assert(!strcmp(again.owner, ban->owner) && !strcmp(again.note, ban->note));
	assert(again.since == ban->since && bw_addr_equal(&again.host, &ban->host));
	assert((again.until == BW_FOREVER) == (ban->until == BW_FOREVER));
}

static void check_table(const struct vec *bans)
{
	AUTO_FREE union bw_line *table = NULL;
	struct live_demand demand = { 0 };
	size_t added = 0, ended = 0;
	const struct ban *ban;

	vec_for_each(ban, bans)
		live_demand_add(&demand, ban);
	table = must_calloc(1, live_table_bytes(&demand));
	live_table_init(table, &demand);
	vec_for_each(ban, bans)
		added += live_table_add(table, ban) == LIVE_ADDED;
	vec_for_each(ban, bans)
		ended += live_table_del(table, ban, ban->list);
	assert(ended <= added && !live_table_kinds(table));
}

static void check_stream(int fd, bool crowdsec)
{
	struct ban_stream stream = {
		.fd = fd, .name = "stdin", .defaults = defaults, .crowdsec = crowdsec
	};
	AUTO_VEC struct vec bans = { 0 };
	const struct ban *ban;

	lseek(fd, 0, SEEK_SET);
	while (ban_stream_read(&stream, &bans, &terminal) > 0) {
		vec_for_each(ban, &bans) {
			if (lasts(ban)) {
				check_spelling(ban, false);
				check_spelling(ban, true);
			}
		}
		if (bans.count)
			check_table(&bans);
	}
	ban_stream_free(&stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE const int fd = memfd_create("bans", 0);

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	check_stream(fd, false);
	check_stream(fd, true);
	return 0;
}
