/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A named list in memory. Each type of entry has an array of its own, no wider than it needs. */
#pragma once

#include "base/memory.h"
#include "lists/entry.h"

struct slice;

/* The first five are enum bw_kind. */
enum item_type {
	ITEM_HOST4 = BW_HOST4,
	ITEM_HOST6 = BW_HOST6,
	ITEM_TUPLE4 = BW_TUPLE4,
	ITEM_TUPLE6 = BW_TUPLE6,
	ITEM_TEXT = BW_TEXT,
	ITEM_RANGE4,
	ITEM_OTHER,
	ITEM_TYPES,
};

/* Every item starts with the line of the file that it came from. */
struct item_host4 {
	uint32_t line;
	uint32_t addr;
};

struct item_host6 {
	uint32_t line;
	struct bw_addr addr;
};

struct item_tuple {
	uint32_t line;
	uint32_t reserved;
	struct bw_flow flow;
};

struct item_text {
	uint32_t line;
	uint32_t length;
	uint64_t offset; /* in the list's @text */
};

struct item_range4 {
	uint32_t line;
	uint32_t first;
	uint32_t last;
};

struct item_other {
	uint32_t line;
	struct entry entry;
};

#define LIST_PORTS_MAX BW_RULES_MAX

struct list_options {
	uint32_t mode;	     /* enum bw_mode */
	bool bogons;	     /* keep entries that cover a whole local block */
	bool fetched;	     /* a feed: spare entries inside local blocks too */
	uint16_t port_count; /* 0: every packet */
	struct port_range ports[LIST_PORTS_MAX];
	uint8_t match;	/* enum bw_match */
	bool invert;	/* block the addresses that it does not hold */
	bool allowlist; /* its entries join the allowlist, and block nothing */
	uint8_t reserved;
	struct bw_zone interfaces; /* empty: all */
	struct bw_exempt exempt;
};

/* All zero is an empty list. It owns @path and its arrays. */
struct list {
	char name[BW_NAME_BYTES];
	char *path;
	struct list_options options;
	struct vec items[ITEM_TYPES];
	struct vec text;    /* bytes */
	struct vec remarks; /* bytes, which hold no pointer: see lists/remarks.h */
};

size_t item_size(enum item_type type);

static inline void list_add_host4(struct list *list, uint32_t addr, uint32_t line)
{
	*vec_push(&list->items[ITEM_HOST4], struct item_host4) = (struct item_host4){ line, addr };
}

static inline void list_add_ipv4(struct list *list, uint32_t first, uint32_t last, uint32_t line)
{
	if (first == last)
		list_add_host4(list, first, line);
	else
		*vec_push(&list->items[ITEM_RANGE4], struct item_range4) =
			(struct item_range4){ line, first, last };
}

void list_add(struct list *list, const struct entry *entry, uint32_t line);
void list_add_text(struct list *list, const char *text, uint32_t length, uint32_t line);

/* Item @index of any type but ITEM_TEXT. @line may be NULL. */
struct entry list_entry(const struct list *list, enum item_type type, size_t index, uint32_t *line);

/* What tells item @index from others: a text key, or all of an entry but its line. */
struct slice list_item_bytes(const struct list *list, enum item_type type, size_t index);

/* Walks every entry but the text keys. Start from all zero. */
struct list_cursor {
	uint32_t type;
	size_t index;
	struct entry entry;
	uint32_t line;
};

bool list_next(const struct list *list, struct list_cursor *cursor);

/* Moves every entry of @from to the end of @list. */
void list_take(struct list *list, struct list *from);

uint64_t list_count(const struct list *list);
void list_free(struct list *list);
#define AUTO_LIST __attribute__((cleanup(list_free)))

/* Frees an array of struct list. */
void lists_free(struct vec *lists);
#define AUTO_LISTS __attribute__((cleanup(lists_free)))

struct list *lists_find(const struct vec *lists, const char *name);
