/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A list's `match`, `invert`, `interfaces` and `exempt`, as reports show them. */
#pragma once

#include "filter/view.h"
#include "lists/list.h"

struct list_reach {
	enum bw_match match;
	bool inverted;
	struct bw_zone interfaces;
	const struct bw_exempt *exempt;
};

struct list_reach list_reach_of(const struct list_options *options);
struct list_reach list_reach_in(const struct bw_view *image, const struct bw_list_info *list);

/* Such as ", by destination, on wan0"; empty for the defaults. The caller frees it. */
char *list_reach_text(struct list_reach reach);

void list_reach_json_members(struct list_reach reach);
