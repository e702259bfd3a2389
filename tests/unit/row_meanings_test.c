// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A row means the same whatever the other rows are, and wherever it stands. At most the file is
 * refused. Each row has a /24 of its own, so what it blocks is the part of the list in there.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lists/read.h"
#include "lists/words.h"
#include "report/terminal.h"

#define ROWS_MAX 12000
#define ROUNDS 60

enum meaning {
	HOSTS,	  /* every row blocks its address, and the file must be read */
	LENGTHS,  /* the same of its prefix */
	ACTIONS,  /* the same, unless its action allows */
	NAMELESS, /* the rows may be read in any one way */
};

/* In a row, %A is the address, %N a number, %T free text and %V an action. */
static const struct layout {
	const char *head, *row, *tail;
	enum meaning meaning;
} layouts[] = {
	{ "ip,attempts,user", "%A,%N,\"%T\"", "", HOSTS },
	{ "seen;user;source;events", "2024-01-01;%T;%A;%N", "", HOSTS },
	{ "ip\thits\tuser", "%A\t%N\t%T", "", HOSTS },
	{ "", "%A # %N %T", "", HOSTS },
	{ "", "{\"user\": \"%T\", \"ip\": \"%A\", \"hits\": %N, \"last\": {\"action\": \"%T\"}}",
	  "", HOSTS },
	{ "note,ip,prefix_length", "\"%T\",%A,%N", "", LENGTHS },
	{ "[", "{\"cidr\": %N, \"ip\": \"%A\", \"user\": \"%T\"},", "{}]", LENGTHS },
	{ "ip,user,action,hits", "%A,\"%T\",%V,%N", "", ACTIONS },
	{ "{\"data\": [", "{\"ip\": \"%A\", \"action\": \"%V\", \"user\": \"%T\"},", "{}]}",
	  ACTIONS },
	{ "", "%A\t%V\t# %T", "", ACTIONS },
	{ "", "%A %N", "", NAMELESS },
	{ "", "%A,%N", "", NAMELESS },
	{ "", "%A %T", "", NAMELESS },
	{ "", "%A,%N,\"%T\"", "", NAMELESS },
	{ "", "%A\t%T\t%V", "", NAMELESS },
	{ "address,length,status", "%A,%N,\"%T\"", "", NAMELESS },
	{ "", "{\"ip\": \"%A\", \"size\": %N, \"type\": \"%T\"}", "", NAMELESS },
	{ "{", "\"%A\": \"%T\",", "\"count\": 1}", NAMELESS },
};

static const char *const texts[] = {
	"root",	   "ssh scan",	  "allow", "OK",	  "accept queue flood",
	"WARN 60", "not allowed", "deny",  "whitelisted", "REJECT",
	"24",	   "/25",	  "false", "0",		  "TX",
	"a, b",	   "DIRECT",
};
static const char *const actions[] = { "deny", "REJECT", "allow", "permit" };

struct row {
	uint32_t network; /* the number of its /24 */
	uint8_t host, number, text, action;
};

static unsigned short seed[3] = { 26 };
static struct row rows[ROWS_MAX + 1];

static uint32_t pick(uint32_t count)
{
	return nrand48(seed) % count;
}

/* Most tables are all of one kind, with few odd rows: those are the ones that invite a guess. */
static struct row random_row(uint32_t network, const struct row *usual, uint32_t odd_one_in,
			     enum meaning meaning)
{
	struct row row = *usual;

	if (!usual->number || !pick(odd_one_in)) {
		row.number = 24 + pick(9);
		row.host = pick(256);
		if (meaning == LENGTHS || pick(3))
			row.host &= 0xff << (32 - row.number);
		row.text = pick(ARRAY_SIZE(texts));
	}
	row.network = network;
	row.action = pick(ARRAY_SIZE(actions));
	return row;
}

static void print_row(FILE *out, const char *format, const struct row *row)
{
	for (; *format; format++) {
		if (*format != '%')
			fputc(*format, out);
		else if (*++format == 'A')
			fprintf(out, "11.%u.%u.%u", row->network / 256, row->network % 256,
				row->host);
		else if (*format == 'N')
			fprintf(out, "%u", row->number);
		else
			fputs(*format == 'T' ? texts[row->text] : actions[row->action], out);
	}
	fputc('\n', out);
}

/* Under any name, a column of nothing but actions of both kinds may refuse the file. */
static bool texts_may_be_actions(uint32_t count)
{
	uint32_t allows = 0, blocks = 0;

	for (uint32_t i = 0; i < count; i++) {
		allows += is_among(slice_of(texts[rows[i].text]), " allow ok whitelisted direct ");
		blocks += is_among(slice_of(texts[rows[i].text]), " deny reject ");
	}
	return allows && blocks && allows + blocks == count;
}

/* Gives the number of addresses that are blocked in each /24. False if the file is refused. */
static bool read_rows(const struct layout *layout, uint32_t count, uint16_t *blocked)
{
	FILE *out = fdopen(memfd_create("list", 0), "w");
	AUTO_FREE char *path = must_printf("/proc/self/fd/%d", fileno(out));
	AUTO_CLOSE const int messages = dup(STDERR_FILENO), nowhere = open("/dev/null", O_WRONLY);
	struct list list = { 0 };
	int refused;

	fprintf(out, "%s\n", layout->head);
	for (uint32_t i = 0; i < count; i++)
		print_row(out, layout->row, &rows[i]);
	fputs(layout->tail, out);
	fflush(out);
	dup2(nowhere, STDERR_FILENO);
	refused = list_read(&list, path, &(struct read_options){ 0 }, NULL, &terminal);
	dup2(messages, STDERR_FILENO);
	fclose(out);
	memset(blocked, 0, (ROWS_MAX + 1) * sizeof(*blocked));
	for (struct list_cursor at = { 0 }; list_next(&list, &at);)
		blocked[at.entry.src.first.word[0] >> 8 & 0xffff] +=
			span_width(&at.entry.src, BW_IPV4) + 1;
	list_free(&list);
	if (refused && texts_may_be_actions(count))
		return false;
	if (refused && layout->meaning != NAMELESS)
		fail_msg("rows of %s are refused", layout->row);
	for (uint32_t i = 0; i < count && layout->meaning != NAMELESS; i++) {
		const uint32_t size = layout->meaning == LENGTHS ? 1U << (32 - rows[i].number) : 1;

		if (blocked[rows[i].network] !=
		    (layout->meaning == ACTIONS && rows[i].action >= 2 ? 0 : size))
			fail_msg("row %u of %s blocks %u addresses", i, layout->row,
				 blocked[rows[i].network]);
	}
	return !refused;
}

/* Each changes the rows, and returns the /24 of the row whose meaning may change. */
static uint32_t shuffle(uint32_t *count, enum meaning meaning)
{
	(void)meaning;
	for (uint32_t i = *count; i > 1; i--) {
		const uint32_t other = pick(i);
		const struct row row = rows[other];

		rows[other] = rows[i - 1];
		rows[i - 1] = row;
	}
	return UINT32_MAX;
}

static uint32_t append(uint32_t *count, enum meaning meaning)
{
	rows[*count] = random_row(*count, &(struct row){ 0 }, 1, meaning);
	return (*count)++;
}

static uint32_t reword(uint32_t *count, enum meaning meaning)
{
	struct row *row = &rows[pick(*count)];

	row->text = pick(ARRAY_SIZE(texts));
	return meaning == NAMELESS ? row->network : UINT32_MAX;
}

static void check_change(uint32_t (*change)(uint32_t *count, enum meaning meaning))
{
	static uint16_t before[ROWS_MAX + 1], after[ROWS_MAX + 1];

	for (const struct layout *layout = layouts; layout < layouts + ARRAY_SIZE(layouts);
	     layout++) {
		uint32_t compared = 0;

		for (uint32_t round = 0; round < ROUNDS; round++) {
			/* The first rounds are longer than the reader's window, with their odd rows
			 * last. */
			uint32_t count = round < 2 ? ROWS_MAX : 1 + pick(pick(2) ? 4 : 300),
				 changed;
			const struct row usual =
				random_row(0, &(struct row){ 0 }, 1, layout->meaning);
			const uint32_t odd_one_in = pick(2) ? 1 + pick(count) : UINT32_MAX;
			bool read;

			for (uint32_t i = 0; i < count; i++)
				rows[i] = random_row(i, &usual,
						     round < 2 ? (i < count - 50 ? UINT32_MAX : 2) :
								 odd_one_in,
						     layout->meaning);
			read = read_rows(layout, count, before);
			changed = change(&count, layout->meaning);
			if (!read_rows(layout, count, after) || !read)
				continue;
			compared++;
			for (uint32_t i = 0; i < count; i++)
				if (i != changed && before[i] != after[i])
					fail_msg(
						"in round %u, row %u of %s went from %u addresses to %u",
						round, i, layout->row, before[i], after[i]);
		}
		if (compared < 3)
			fail_msg("rows of %s are nearly always refused", layout->row);
	}
}

static void shuffling_the_rows_changes_no_meaning(void **state)
{
	(void)state;
	check_change(shuffle);
}

static void appending_a_row_changes_no_other(void **state)
{
	(void)state;
	check_change(append);
}

static void changing_free_text_changes_no_other_row(void **state)
{
	(void)state;
	check_change(reword);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shuffling_the_rows_changes_no_meaning),
		cmocka_unit_test(appending_a_row_changes_no_other),
		cmocka_unit_test(changing_free_text_changes_no_other_row),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
