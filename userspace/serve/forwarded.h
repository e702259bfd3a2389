/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finding the client among the addresses that proxies pass on, as in X-Forwarded-For. */
#pragma once

/* Adds addresses, prefixes or ranges, between commas. Returns NULL, or what is wrong. */
const char *forwarded_trust(const char *proxies);

/*
 * Each proxy appends its own peer, so all before the last address that is no trusted proxy's may be
 * forged. Returns that one, cut out of @list; or NULL if there are only proxies.
 */
const char *forwarded_client(char *list);
