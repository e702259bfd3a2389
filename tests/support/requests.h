/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The testbed's table of requests, and packets that go into it. */
#pragma once

#include "constants.h"
#include "support/packet.h"

struct bw_requests *requests_mapped(void);
void requests_forget(void);

/* As if every flow had sent @seconds earlier. */
void requests_age(uint64_t seconds);

enum request_form {
	REQUEST_UDP,
	REQUEST_PING,
	REQUEST_TUNNEL,
	REQUEST_FORMS,
};

/* @packet's addresses and ports, as a packet whose reply only the table can tell. */
struct packet as_request(struct packet packet, enum request_form form);
struct packet reply_to(const struct packet *request);
