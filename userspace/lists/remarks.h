/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What `why` tells of a row: its comment, its country and AS, or that it is an exception. */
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

/* Keeps that the row of @line says not to block the addresses of @entry. */
void remarks_add_exception(struct list *list, const struct entry *entry, uint32_t line);

/* Finds the next such row that overlaps the source of @subject. Start with *@at = 0. */
bool remarks_next_exception(const struct list *list, const struct entry *subject, size_t *at,
			    struct entry *found, uint32_t *line);
