/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Interning classes: one small number for each set of rules that some key has. */
#pragma once

#include "image/image.h"

/* What the functions below return for a set of over BW_RULES_MAX rules. */
#define CLASS_TOO_LARGE UINT32_MAX

/* Set @plain to the number of lists, and the rest to zero. */
struct classes {
	uint32_t plain;
	struct vec rules; /* struct bw_rule, as they will lie in the image */
	struct vec scratch;
	void *interned;
};

/* The class of @count rules. Reorders them. */
uint32_t classes_intern(struct classes *classes, struct bw_rule *rules, size_t count);

/* The class of a key that all of @parts hold. */
uint32_t classes_union(struct classes *classes, const uint32_t *parts, size_t count);

struct rule_set {
	size_t count;
	struct bw_rule rule[BW_RULES_MAX];
};

/* Starts as all zero. */
struct shared_tail {
	struct rule_set rules;
	struct rule_set previous;
	uint32_t class; /* of @rules, or 0 */
};

/*
 * classes_union() for one step of a sweep. Rules that many steps have, as those of a wide range,
 * are kept once, as the tail of their chains. The result can be no part of another union.
 */
uint32_t classes_union_sharing(struct classes *classes, const uint32_t *parts, size_t count,
			       struct shared_tail *tail);

/* The first rule of @class, or NULL for a plain one. */
const struct bw_rule *classes_chain(const struct classes *classes, uint32_t class);

/* Whether @class has only a few rules, and no tail. */
bool classes_is_short(const struct classes *classes, uint32_t class);

/* Whether no rule names a protocol. */
bool classes_are_portless(const struct classes *classes);

struct bw_classes classes_write(const struct classes *classes, struct image *image);
void classes_free(struct classes *classes);
#define AUTO_CLASSES __attribute__((cleanup(classes_free)))
