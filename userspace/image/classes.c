// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/classes.h"

#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#include "filter/rules.h"
#include "lists/addr.h"

/* Fewer rules are not worth a second chain. */
#define TAIL_RULES_FEWEST 8

struct chain {
	uint32_t class;
	uint32_t count;
	const struct bw_rule *rules;
};

static int chain_compare(const void *left, const void *right)
{
	const struct chain *a = left, *b = right;

	if (a->count != b->count)
		return a->count < b->count ? -1 : 1;
	return memcmp(a->rules, b->rules, a->count * sizeof(*a->rules));
}

/* A rule sorts before those that it can make needless. */
static int rule_compare(const void *left, const void *right)
{
	const struct bw_rule *a = left, *b = right;

	if (a->list != b->list)
		return a->list - b->list;
	if (a->zone != b->zone)
		return a->zone - b->zone;
	if (a->scope.protocol != b->scope.protocol)
		return a->scope.protocol < b->scope.protocol ? -1 : 1;
	return memcmp(&a->scope, &b->scope, sizeof(a->scope)) ?: a->mode - b->mode;
}

static bool scope_covers(const struct bw_scope *a, const struct bw_scope *b)
{
	return a->dst_port_first <= b->dst_port_first && a->dst_port_last >= b->dst_port_last &&
	       a->src_port_first <= b->src_port_first && a->src_port_last >= b->src_port_last &&
	       a->protocol == b->protocol && span_covers(&a->dst, &b->dst);
}

/* Whether no verdict changes when @later is left out of a chain that has @earlier. */
static bool rule_hides(const struct bw_rule *earlier, const struct bw_rule *later)
{
	if (earlier->mode & ~later->mode || (earlier->zone && earlier->zone != later->zone))
		return false;
	return !earlier->scope.protocol ||
	       (earlier->allows == later->allows && scope_covers(&earlier->scope, &later->scope));
}

/* Returns how many rules are left, but stops counting after BW_RULES_MAX + 1. */
static size_t rules_prune(struct bw_rule *rules, size_t count)
{
	size_t kept = 0;

	qsort(rules, count, sizeof(*rules), rule_compare);
	for (size_t i = 0; i < count && kept <= BW_RULES_MAX; i++) {
		size_t earlier = 0;

		while (earlier < kept && !rule_hides(&rules[earlier], &rules[i]))
			earlier++;
		if (earlier == kept)
			rules[kept++] = rules[i];
	}
	return kept;
}

static uint32_t chain_add(struct classes *classes, const struct bw_rule *rules, size_t count)
{
	const size_t bytes = count * sizeof(*rules);
	const size_t room = BW_PAGE_LINES - classes->rules.count % BW_PAGE_LINES;
	struct chain *chain = must(malloc(sizeof(*chain) + bytes));

	if (count > room)
		memset(vec_extend(&classes->rules, room, sizeof(*rules)), 0, room * sizeof(*rules));
	*chain = (struct chain){ classes->plain + 1 + classes->rules.count, count,
				 memcpy(chain + 1, rules, bytes) };
	memcpy(vec_extend(&classes->rules, count, sizeof(*rules)), rules, bytes);
	return (*(struct chain **)must(tsearch(chain, &classes->interned, chain_compare)))->class;
}

static uint32_t chain_intern(struct classes *classes, struct bw_rule *rules, size_t count)
{
	const struct chain wanted = { .count = count, .rules = rules };
	struct chain *const *found;

	for (size_t i = 0; i < count; i++)
		rules[i].more = i + 1 < count;
	found = tfind(&wanted, &classes->interned, chain_compare);
	return found ? (*found)->class : chain_add(classes, rules, count);
}

static uint32_t class_of_pruned(struct classes *classes, struct bw_rule *rules, size_t count)
{
	if (!count)
		return 0;
	if (count > BW_RULES_MAX)
		return CLASS_TOO_LARGE;
	if (!rules->scope.protocol && rules->mode == BW_MODE_DROP && !rules->zone)
		return rules->list;
	return chain_intern(classes, rules, count);
}

uint32_t classes_intern(struct classes *classes, struct bw_rule *rules, size_t count)
{
	return class_of_pruned(classes, rules, rules_prune(rules, count));
}

/* Divides @rules into those that are in @others and the rest. Both are sorted. */
static void rules_divide(const struct bw_rule *rules, size_t count, const struct rule_set *others,
			 struct rule_set *common, struct rule_set *rest)
{
	size_t other = 0;

	common->count = rest->count = 0;
	for (size_t i = 0; i < count; i++) {
		int order = 1;
		struct rule_set *set;

		while (other < others->count &&
		       (order = rule_compare(&others->rule[other], &rules[i])) < 0)
			other++;
		set = order ? rest : common;
		set->rule[set->count++] = rules[i];
	}
}

/*
 * Neighbouring classes mostly have the same rules, and share those as the @tail of their chains.
 * Once it no longer fits @rules, the new tail is what they and the previous class have in common.
 */
static uint32_t class_with_tail(struct classes *classes, struct bw_rule *rules, size_t count,
				struct shared_tail *tail)
{
	struct rule_set common, head;

	rules_divide(rules, count, &tail->rules, &common, &head);
	if (common.count < tail->rules.count || head.count >= TAIL_RULES_FEWEST) {
		rules_divide(rules, count, &tail->previous, &tail->rules, &head);
		tail->class = 0;
	}
	tail->previous.count = count;
	memcpy(tail->previous.rule, rules, count * sizeof(*rules));
	if (tail->rules.count < TAIL_RULES_FEWEST)
		return class_of_pruned(classes, rules, count);
	tail->class = tail->class ?: chain_intern(classes, tail->rules.rule, tail->rules.count);
	if (!head.count)
		return tail->class;
	head.rule[0].tail = tail->class;
	return chain_intern(classes, head.rule, head.count);
}

const struct bw_rule *classes_chain(const struct classes *classes, uint32_t class)
{
	if (class <= classes->plain)
		return NULL;
	return (const struct bw_rule *)classes->rules.items + (class - classes->plain - 1);
}

bool classes_is_short(const struct classes *classes, uint32_t class)
{
	const struct bw_rule *rule = classes_chain(classes, class);

	for (uint32_t count = 1; rule && !rule->tail && count < TAIL_RULES_FEWEST; count++)
		rule = rule->more ? rule + 1 : NULL;
	return !rule;
}

static void class_expand(struct classes *classes, uint32_t class)
{
	const struct bw_rule *rule = classes_chain(classes, class);

	if (!rule) {
		*vec_push(&classes->scratch, struct bw_rule) = (struct bw_rule){ .list = class };
		return;
	}
	do
		*vec_push(&classes->scratch, struct bw_rule) = *rule;
	while (rule++->more);
}

uint32_t classes_union_sharing(struct classes *classes, const uint32_t *parts, size_t count,
			       struct shared_tail *tail)
{
	uint32_t lowest = count ? parts[0] : 0, highest = lowest;

	for (size_t i = 1; i < count; i++) {
		lowest = MIN(lowest, parts[i]);
		highest = MAX(highest, parts[i]);
	}
	if (highest == CLASS_TOO_LARGE)
		return highest;
	if (highest <= classes->plain || lowest == highest)
		return lowest;
	classes->scratch.count = 0;
	for (size_t i = 0; i < count; i++)
		class_expand(classes, parts[i]);
	count = rules_prune(classes->scratch.items, classes->scratch.count);
	if (tail && count >= TAIL_RULES_FEWEST && count <= BW_RULES_MAX)
		return class_with_tail(classes, classes->scratch.items, count, tail);
	return class_of_pruned(classes, classes->scratch.items, count);
}

uint32_t classes_union(struct classes *classes, const uint32_t *parts, size_t count)
{
	return classes_union_sharing(classes, parts, count, NULL);
}

bool classes_are_portless(const struct classes *classes)
{
	const struct bw_rule *rule;

	vec_for_each(rule, &classes->rules)
		if (rule->scope.protocol)
			return false;
	return true;
}

static void note_hits(struct bw_rule *rules, size_t count)
{
	for (struct bw_rule *rule = rules + count; rule-- > rules;) {
		const uint64_t later = rule->more && rule[1].zone == rule->zone ? rule[1].hits : 0;

		if (!rule->scope.protocol && !rule->tail && (later || !rule->more))
			rule->hits = bw_hits_add(later, rule->mode, rule->list);
	}
}

struct bw_classes classes_write(const struct classes *classes, struct image *image)
{
	uint32_t line;

	if (!classes->rules.count)
		return (struct bw_classes){ classes->plain, 0 };
	image_end_page(image);
	line = image_append(image, classes->rules.items, classes->rules.count * BW_LINE_BYTES);
	note_hits(&image_line(image, line)->rule, classes->rules.count);
	return (struct bw_classes){ classes->plain, line };
}

void classes_free(struct classes *classes)
{
	tdestroy(classes->interned, free);
	vec_free(&classes->rules);
	vec_free(&classes->scratch);
}
