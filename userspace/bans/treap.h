/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A balanced search tree whose nodes lie inside other structures. It links them by their offset in
 * words, so it works in memory that each process maps at another address. Offset 0 is no node.
 */
#pragma once

#include "base/memory.h"

struct treap_node {
	uint32_t child[2];
	uint32_t size;
};

struct treap {
	uint32_t *base;
	uint32_t *root;
	uint64_t seed; /* of the nodes' priorities, so it must never change */
	/* As memcmp(), of @key with the key of @node. */
	int (*compare)(const uint32_t *base, const void *key, uint32_t node);
};

enum treap_side {
	TREAP_FIRST,
	TREAP_LAST,
};

/* @key is that of @node, and of no other. */
void treap_insert(const struct treap *tree, uint32_t node, const void *key);

/* @key is in the tree. */
void treap_remove(const struct treap *tree, const void *key);

uint32_t treap_find(const struct treap *tree, const void *key);
uint32_t treap_end(const struct treap *tree, enum treap_side side);
uint32_t treap_count_before(const struct treap *tree, const void *key);

/* Appends each node that compares equal to @key, or with NULL each node, to @nodes. */
void treap_collect(const struct treap *tree, const void *key, struct vec *nodes);
