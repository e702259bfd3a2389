// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/treap.h"

#include "filter/hash.h"

static struct treap_node *node_at(const struct treap *tree, uint32_t node)
{
	return (struct treap_node *)(tree->base + node);
}

static uint32_t size_of(const struct treap *tree, uint32_t node)
{
	return node ? node_at(tree, node)->size : 0;
}

static void recount(const struct treap *tree, struct treap_node *node)
{
	node->size = size_of(tree, node->child[0]) + 1 + size_of(tree, node->child[1]);
}

static bool outranks(const struct treap *tree, uint32_t node, uint32_t other)
{
	return bw_mix(node ^ tree->seed) > bw_mix(other ^ tree->seed);
}

/* Divides the subtree @top into the nodes before @key and those after it. */
static void split(const struct treap *tree, uint32_t top, const void *key, uint32_t *before,
		  uint32_t *after)
{
	struct treap_node *node = node_at(tree, top);

	if (!top) {
		*before = *after = 0;
		return;
	}
	if (tree->compare(tree->base, key, top) > 0) {
		*before = top;
		split(tree, node->child[1], key, &node->child[1], after);
	} else {
		*after = top;
		split(tree, node->child[0], key, before, &node->child[0]);
	}
	recount(tree, node);
}

/* Passes the node at @link on the way to adding or removing @key, and returns the next link. */
static uint32_t *descend(const struct treap *tree, const uint32_t *link, int order, int change)
{
	struct treap_node *node = node_at(tree, *link);

	node->size += change;
	return &node->child[order > 0];
}

void treap_insert(const struct treap *tree, uint32_t node, const void *key)
{
	struct treap_node *fresh = node_at(tree, node);
	uint32_t *link = tree->root;

	while (*link && outranks(tree, *link, node))
		link = descend(tree, link, tree->compare(tree->base, key, *link), 1);
	split(tree, *link, key, &fresh->child[0], &fresh->child[1]);
	recount(tree, fresh);
	*link = node;
}

void treap_remove(const struct treap *tree, const void *key)
{
	uint32_t *link = tree->root, part[2];

	for (int order; (order = tree->compare(tree->base, key, *link));)
		link = descend(tree, link, order, -1);
	memcpy(part, node_at(tree, *link)->child, sizeof(part));
	while (part[0] && part[1]) {
		const bool side = outranks(tree, part[1], part[0]);
		struct treap_node *top = node_at(tree, part[side]);

		top->size += size_of(tree, part[!side]);
		*link = part[side];
		link = &top->child[!side];
		part[side] = *link;
	}
	*link = part[0] ?: part[1];
}

uint32_t treap_find(const struct treap *tree, const void *key)
{
	uint32_t node = *tree->root;

	for (int order; node && (order = tree->compare(tree->base, key, node));)
		node = node_at(tree, node)->child[order > 0];
	return node;
}

uint32_t treap_end(const struct treap *tree, enum treap_side side)
{
	uint32_t node = *tree->root;

	while (node && node_at(tree, node)->child[side])
		node = node_at(tree, node)->child[side];
	return node;
}

uint32_t treap_count_before(const struct treap *tree, const void *key)
{
	uint32_t count = 0;

	for (uint32_t node = *tree->root; node;) {
		const bool passes = tree->compare(tree->base, key, node) > 0;

		count += passes ? size_of(tree, node_at(tree, node)->child[0]) + 1 : 0;
		node = node_at(tree, node)->child[passes];
	}
	return count;
}

static void collect(const struct treap *tree, uint32_t node, const void *key, struct vec *nodes)
{
	while (node) {
		const int order = key ? tree->compare(tree->base, key, node) : 0;

		if (!order) {
			collect(tree, node_at(tree, node)->child[0], key, nodes);
			*vec_push(nodes, uint32_t) = node;
		}
		node = node_at(tree, node)->child[order >= 0];
	}
}

void treap_collect(const struct treap *tree, const void *key, struct vec *nodes)
{
	collect(tree, *tree->root, key, nodes);
}
