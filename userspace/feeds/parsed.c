// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "feeds/parsed.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <time.h>

#include "lists/read.h"

#define STEP_BYTES (1 << 20)
#define TEXT_BYTES_MAX (16ULL << 30)
#define REMARK_BYTES_MAX (128 << 20)

/* The arrays of a list travel in this order, each after its count. */
enum {
	PART_TEXT = ITEM_TYPES,
	PART_REMARKS,
	PARTS,
};

static struct vec *part_of(const struct list *list, unsigned int part)
{
	if (part < ITEM_TYPES)
		return (struct vec *)&list->items[part];
	return (struct vec *)(part == PART_TEXT ? &list->text : &list->remarks);
}

static size_t item_bytes(unsigned int part)
{
	return part < ITEM_TYPES ? item_size(part) : 1;
}

void parsed_send(int socket, const struct list *list, const struct parse_outcome *outcome)
{
	FILE *out = must(fdopen(socket, "w"));

	fwrite(outcome, sizeof(*outcome), 1, out);
	for (unsigned int part = 0; part < PARTS; part++) {
		const uint64_t count = part_of(list, part)->count;

		fwrite(&count, sizeof(count), 1, out);
		if (count)
			fwrite(part_of(list, part)->items, item_bytes(part), count, out);
	}
	fclose(out);
}

struct inlet {
	struct pollfd socket;
	uint64_t deadline;
};

static bool receive(struct inlet *inlet, void *bytes, size_t size)
{
	for (ssize_t got; size; size -= got, bytes = (char *)bytes + got) {
		const uint64_t now = bw_now();

		if (now > inlet->deadline ||
		    poll(&inlet->socket, 1, (int)((inlet->deadline - now) / 1000000)) <= 0)
			return false;
		got = recv(inlet->socket.fd, bytes, size, 0);
		if (got <= 0)
			return false;
	}
	return true;
}

/* Memory grows with what arrives, and not with what is announced. */
static bool receive_part(struct inlet *inlet, struct vec *part, size_t size, uint64_t most)
{
	uint64_t count;

	if (!receive(inlet, &count, sizeof(count)) || count > most)
		return false;
	while (part->count < count) {
		const size_t step = MIN(count - part->count, STEP_BYTES / size);

		if (!receive(inlet, vec_extend(part, step, size), step * size))
			return false;
	}
	return true;
}

static bool span_is_sound(const struct bw_span *span, enum bw_family family)
{
	const struct bw_span rebuilt = {
		addr_from_number(addr_number(&span->first, family), family),
		addr_from_number(addr_number(&span->last, family), family)
	};

	return !memcmp(span, &rebuilt, sizeof(rebuilt)) && !bw_addr_less(&span->last, &span->first);
}

static bool entry_is_sound(const struct entry *entry)
{
	const struct bw_scope *scope = &entry->scope;

	if (entry->family > ENTRY_BOTH_FAMILIES || !span_is_sound(&entry->src, entry->family))
		return false;
	if (entry->family == ENTRY_BOTH_FAMILIES &&
	    (span_prefix_length(&entry->src, BW_IPV6) || span_prefix_length(&scope->dst, BW_IPV6)))
		return false;
	if (!scope->protocol)
		return !memcmp(scope, &(struct bw_scope){ 0 }, sizeof(*scope));
	return (scope->protocol == BW_TCP || scope->protocol == BW_UDP) &&
	       span_is_sound(&scope->dst, entry->family) &&
	       scope->src_port_first <= scope->src_port_last &&
	       scope->dst_port_first <= scope->dst_port_last;
}

static bool keys_are_sound(const struct list *list)
{
	const struct item_text *key;
	uint64_t end = 0;

	vec_for_each(key, &list->items[ITEM_TEXT]) {
		if (key->offset != end || !key->length || key->length > BW_TEXT_BYTES_MAX)
			return false;
		end += key->length;
	}
	return end == list->text.count;
}

/* Any bytes make a valid host. The other entries are checked and added anew, by their true type. */
static bool rebuild(struct list *list)
{
	for (enum item_type type = ITEM_TUPLE4; type < ITEM_TYPES; type++) {
		AUTO_LIST struct list raw = { 0 };

		if (type == ITEM_TEXT)
			continue;
		raw.items[type] = list->items[type];
		list->items[type] = (struct vec){ 0 };
		for (struct list_cursor at = { 0 }; list_next(&raw, &at);) {
			if (!entry_is_sound(&at.entry))
				return false;
			list_add(list, &at.entry, at.line);
		}
	}
	return keys_are_sound(list);
}

bool parsed_receive(int socket, unsigned int seconds, bool text, struct list *list,
		    struct parse_outcome *outcome)
{
	struct inlet inlet = { { socket, POLLIN, 0 }, bw_now() + seconds * BW_SECOND };
	AUTO_LIST struct list received = { 0 };

	if (!receive(&inlet, outcome, sizeof(*outcome)))
		return false;
	outcome->messages[sizeof(outcome->messages) - 1] = '\0';
	for (unsigned int part = 0; part < PARTS; part++) {
		uint64_t most = LIST_ENTRIES_MAX - list_count(&received);

		if (part == PART_REMARKS)
			most = REMARK_BYTES_MAX;
		else if (text != (part == ITEM_TEXT || part == PART_TEXT))
			most = 0;
		else if (part == PART_TEXT)
			most = TEXT_BYTES_MAX;
		if (!receive_part(&inlet, part_of(&received, part), item_bytes(part), most))
			return false;
	}
	if (!rebuild(&received))
		return false;
	if (!outcome->refused)
		list_take(list, &received);
	return true;
}
