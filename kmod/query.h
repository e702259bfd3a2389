/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The ioctls that any reader may call. */
#pragma once

#include "notice.h"
#include "uapi/bloomwall.h"

/* @seen is the open file's copy of bw_binding_stamp(). */
int bw_query_info(struct bloomwall_info __user *user, struct bw_notice *notice);
int bw_query_list(struct bloomwall_list __user *user);
int bw_query_lookup(struct bloomwall_lookup __user *user);
int bw_query_batch(struct bloomwall_batch __user *user);
