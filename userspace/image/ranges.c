// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/ranges.h"

#include "base/error.h"
#include "base/sort.h"
#include "image/overlap.h"
#include "image/tree.h"
#include "lists/syntax.h"

/* At this address, one more (or one fewer) range of this class is open. */
struct edge {
	struct bw_addr at;
	uint32_t class;
	int32_t change;
};

void ranges_add(struct ranges *ranges, const struct bw_span *span, enum bw_family family,
		uint32_t class)
{
	const u128 last = addr_number(&span->last, family);
	struct vec *edges = &ranges->edges[family];

	*vec_push(edges, struct edge) = (struct edge){ span->first, class, 1 };
	if (last != prefix_host_bits(0, family))
		*vec_push(edges, struct edge) =
			(struct edge){ addr_from_number(last + 1, family), class, -1 };
}

void ranges_add_entry(struct ranges *ranges, struct classes *classes, const struct entry *entry,
		      struct bw_rule rule)
{
	for (enum bw_family family = BW_IPV4; family < BW_FAMILIES; family++) {
		if (entry_has_family(entry, family)) {
			const struct entry own = entry_for_family(entry, family);

			rule.scope = own.scope;
			ranges_add(ranges, &own.src, family, classes_intern(classes, &rule, 1));
		}
	}
}

static int refuse_rules(const struct bw_addr *at, enum bw_family family, struct error *error)
{
	const struct entry host = entry_from_span((struct bw_span){ *at, *at }, family);

	return error_fail(
		error,
		"over %d different port rules apply to the source %s; join ports into ranges such as 8000-8080, or destinations into prefixes",
		BW_RULES_MAX, entry_format(&host).text);
}

static int sweep(struct vec *edges, enum bw_family family, struct classes *classes,
		 struct vec *steps, struct error *error)
{
	struct overlap open = { .classes = classes };
	const struct edge *edge, *end;
	uint32_t before = 0, class = 0;

	for (size_t word = family_bits(family) / 32; word--;)
		sort_by_word(edges, sizeof(*edge), word * sizeof(uint32_t));
	end = (const struct edge *)edges->items + edges->count;
	for (edge = edges->items; edge < end && class != CLASS_TOO_LARGE; edge++) {
		overlap_change(&open, edge->class, edge->change);
		if (edge + 1 < end && bw_addr_equal(&edge->at, &edge[1].at))
			continue;
		class = overlap_class(&open);
		if (class != before)
			*vec_push(steps, struct step) = (struct step){ edge->at, class };
		before = class;
	}
	overlap_free(&open);
	return class == CLASS_TOO_LARGE ? refuse_rules(&edge[-1].at, family, error) : 0;
}

int ranges_write_trees(struct ranges *ranges, struct classes *classes, struct image *image,
		       struct bw_tree trees[BW_FAMILIES], struct error *error)
{
	for (enum bw_family family = BW_IPV4; family < BW_FAMILIES; family++) {
		AUTO_VEC struct vec steps = { 0 };

		if (ranges->edges[family].count &&
		    sweep(&ranges->edges[family], family, classes, &steps, error))
			return -1;
		vec_free(&ranges->edges[family]);
		if (tree_write(image, &steps, family, &trees[family], error))
			return -1;
	}
	return 0;
}

void ranges_mark_ports(const struct ranges *ranges, const struct classes *classes,
		       struct bw_scoped *scoped)
{
	const struct edge *edge;
	uint32_t marked = 0;

	for (enum bw_family family = BW_IPV4; family < BW_FAMILIES; family++) {
		vec_for_each(edge, &ranges->edges[family]) {
			const struct bw_rule *rule = classes_chain(classes, edge->class);

			for (; marked != edge->class; rule++) {
				scope_mark_ports(&rule->scope, scoped->src_ports,
						 scoped->dst_ports);
				marked = rule->more ? 0 : edge->class;
			}
		}
	}
}

void ranges_free(struct ranges *ranges)
{
	for (enum bw_family family = BW_IPV4; family < BW_FAMILIES; family++)
		vec_free(&ranges->edges[family]);
}
