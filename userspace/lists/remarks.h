/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a list says about an entry: the comment on its line, or its country and AS. */
#pragma once

#include "lists/list.h"
#include "lists/slice.h"

/*
 * Keeps the padded @text for the entry of @line whose addresses have the top words @first to @last.
 * It drops the marks that start a comment, and cuts a long one. A list keeps 64 MiB of remarks.
 */
void remarks_add(struct list *list, uint32_t first, uint32_t last, uint32_t line,
		 struct slice text);

/*
 * The remark on @entry of @line, or NULL. It points into @list, whose remarks may be damaged, and
 * is the publisher's text in any encoding.
 */
const char *remarks_find(const struct list *list, const struct entry *entry, uint32_t line);
