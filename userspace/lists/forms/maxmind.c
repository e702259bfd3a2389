// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* MaxMind's database format: a binary tree of prefixes, whose leaves point to shared records. */
#include <maxminddb.h>
#include <stdio.h>
#include <stdlib.h>

#include "lists/forms/forms.h"

#define PATH_STEPS_MAX 8
#define CACHE_BITS 16
/* A node is met once in a tree. A damaged file could make the walk endless. */
#define VISITS_A_NODE_MAX 4
#define IPV4_DEPTH 96

struct record {
	uint64_t place; /* in the data, from 1 */
	bool chosen;
	struct facts facts;
};

struct walk {
	struct reader *reader;
	MMDB_s database;
	uint64_t visits;
	uint64_t ipv4_root; /* other prefixes of IPv6 are aliases of it */
	struct record cache[1 << CACHE_BITS];
};

/* The value at a @path such as "country.iso_code", as text. It may be written to @buffer. */
static bool get_value(MMDB_entry_s *entry, struct slice path, char buffer[32], struct slice *value)
{
	AUTO_FREE char *copy = must(strndup(path.at, slice_length(path)));
	const char *steps[PATH_STEPS_MAX + 1] = { 0 };
	MMDB_entry_data_s data;
	char *rest = copy;
	double number;

	for (size_t i = 0; rest && i < PATH_STEPS_MAX; i++)
		steps[i] = strsep(&rest, ".");
	if (MMDB_aget_value(entry, &data, steps) || !data.has_data)
		return false;
	switch (data.type) {
	case MMDB_DATA_TYPE_UTF8_STRING:
		*value = (struct slice){ data.utf8_string, data.utf8_string + data.data_size };
		return true;
	case MMDB_DATA_TYPE_BOOLEAN:
		*value = slice_of(data.boolean ? "true" : "false");
		return true;
	case MMDB_DATA_TYPE_UINT16:
		number = data.uint16;
		break;
	case MMDB_DATA_TYPE_UINT32:
		number = data.uint32;
		break;
	case MMDB_DATA_TYPE_INT32:
		number = data.int32;
		break;
	case MMDB_DATA_TYPE_DOUBLE:
		number = data.double_value;
		break;
	default:
		return false;
	}
	*value = (struct slice){ buffer, buffer + snprintf(buffer, 32, "%.15g", number) };
	return true;
}

static void read_record(struct reader *reader, MMDB_entry_s *entry, struct record *record)
{
	static const struct {
		const char *path;
		enum role role;
	} fields[] = {
		{ "country.iso_code", ROLE_COUNTRY },
		{ "country_code", ROLE_COUNTRY },
		{ "country", ROLE_COUNTRY },
		{ "autonomous_system_number", ROLE_ASN },
		{ "traits.autonomous_system_number", ROLE_ASN },
		{ "asn", ROLE_ASN },
	};
	struct selection *selection = &reader->selection;
	uint32_t hits = 0;
	struct slice value;
	char buffer[32];

	*record = (struct record){ .place = entry->offset + 1ULL };
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (!get_value(entry, slice_of(fields[i].path), buffer, &value))
			continue;
		facts_note(&record->facts, fields[i].role, value);
		selection->seen |= selection->about[fields[i].role];
		if (selection->about[fields[i].role])
			hits |= selection_test(
				reader, __builtin_ctz(selection->about[fields[i].role]), value);
	}
	for (uint32_t i = 0; i < selection->count; i++) {
		if (selection->conditions[i].role ||
		    !get_value(entry, selection->conditions[i].name, buffer, &value))
			continue;
		selection->seen |= 1U << i;
		hits |= selection_test(reader, i, value);
	}
	record->chosen = (hits ^ selection->negated) == selection->all;
}

static void visit_leaf(struct walk *walk, MMDB_entry_s *entry, u128 prefix, unsigned int depth)
{
	struct record *record = &walk->cache[entry->offset * 2654435761U >> (32 - CACHE_BITS)];
	const bool ipv4 = depth >= IPV4_DEPTH && (!(prefix >> 32) || prefix >> 32 == 0xffff);
	const enum bw_family family = ipv4 ? BW_IPV4 : BW_IPV6;
	const struct bw_addr addr = addr_from_number(prefix, family);
	struct scanned scanned = { 0 };

	if (record->place != entry->offset + 1ULL)
		read_record(walk->reader, entry, record);
	walk->reader->line++;
	if (!record->chosen)
		return;
	scanned.entry = entry_from_span(prefix_span(&addr, depth - (ipv4 ? IPV4_DEPTH : 0), family),
					family);
	selection_add(walk->reader, &scanned, &record->facts, slice_of(""));
}

static void refuse_damaged(struct reader *reader, int status)
{
	reader_refuse(reader, 0,
		      "this is binary data, or a damaged MaxMind database (%s); download it again",
		      MMDB_strerror(status));
}

// NOLINTNEXTLINE(misc-no-recursion): it goes 128 deep at most
static void visit_node(struct walk *walk, uint64_t number, u128 prefix, unsigned int depth)
{
	MMDB_search_node_s node;

	if (depth == IPV4_DEPTH && !prefix)
		walk->ipv4_root = number;
	else if (number == walk->ipv4_root)
		return;
	if (depth == 128 || !walk->visits-- || MMDB_read_node(&walk->database, number, &node)) {
		refuse_damaged(walk->reader, MMDB_CORRUPT_SEARCH_TREE_ERROR);
		return;
	}
	for (unsigned int right = 0; right < 2 && !walk->reader->refused; right++) {
		const uint8_t type = right ? node.right_record_type : node.left_record_type;
		const u128 child = prefix | (u128)right << (127 - depth);

		if (type == MMDB_RECORD_TYPE_SEARCH_NODE)
			visit_node(walk, right ? node.right_record : node.left_record, child,
				   depth + 1);
		else if (type == MMDB_RECORD_TYPE_DATA)
			visit_leaf(walk, right ? &node.right_record_entry : &node.left_record_entry,
				   child, depth + 1);
		else if (type != MMDB_RECORD_TYPE_EMPTY)
			refuse_damaged(walk->reader, MMDB_CORRUPT_SEARCH_TREE_ERROR);
	}
}

static void read_maxmind(struct reader *reader)
{
	AUTO_FREE char *path = must_printf("/proc/self/fd/%d", reader->source.database);
	AUTO_FREE struct walk *walk = must_calloc(1, sizeof(*walk));
	const int status = MMDB_open(path, MMDB_MODE_MMAP, &walk->database);

	if (status) {
		refuse_damaged(reader, status);
		return;
	}
	if (reader->options->text)
		reader_refuse(reader, 0, "this is a MaxMind database, which has no text keys");
	selection_require(reader, "a MaxMind database");
	walk->reader = reader;
	walk->visits = (uint64_t)walk->database.metadata.node_count * VISITS_A_NODE_MAX;
	walk->ipv4_root = UINT64_MAX;
	visit_node(walk, 0, 0, walk->database.metadata.ip_version == 4 ? IPV4_DEPTH : 0);
	MMDB_close(&walk->database);
}

const struct form form_maxmind = { .name = "MaxMind", .read = read_maxmind, .has_rows = true };
