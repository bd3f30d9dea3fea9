/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Models module/common/ring.c and reader.c for the spin model checker, with one
 * access to shared memory in each step.
 *
 * There are two producers, an interrupt that nests in the first, and one
 * reader. -DREADER= chooses the kind of reader. -DWITHOUT= removes one
 * safeguard from the protocol, and spin must then find an error. Memory is
 * sequentially consistent here, so a missing barrier is modelled by swapping
 * two steps.
 */
#define OBSERVER 1 /* a reader that does not stop records being overwritten */
#define RECORDER 2
#define LIAR 3 /* a recorder whose cursor is nonsense */

#define ATOMIC_HEAD 1
#define RELEASE 2
#define WAIT_FOR_COMMIT 3
#define HOLD 4
#define POSITION_IN_COMMIT 5
#define SECOND_LOOK_AT_TAIL 6
#define SKIP 7
#define ATOMIC_TAIL 8

#ifndef WITHOUT
#define WITHOUT 0
#endif
#ifndef EACH
#define EACH 1 /* records of the second producer */
#endif

#define CELLS 3
#define RECORDS (3 + EACH)
#define NOTHING 255

byte head, head_seq = 1, tail;
byte hold = (READER == OBSERVER -> NOTHING : 0);
byte commit_position[CELLS], commit_cells[CELLS];
byte data[CELLS + 1]; /* the number of the record in each cell; the last is the spill */

/* Ghost variables, which only the assertions use. */
byte seq_at[2 * RECORDS], written, finished;
bool interrupted;

#define committed(position) \
	((WITHOUT == POSITION_IN_COMMIT || commit_position[(position) % CELLS] == (position)) -> \
		commit_cells[(position) % CELLS] : 0)

inline reclaim() {
	limit = hold;
	next = old_tail;
	do
	:: atomic {
		size = (next < old_tail + cells -> committed(next) : 0);
		size = (WITHOUT == WAIT_FOR_COMMIT && next == old_tail && !size -> 1 : size);
		if
		:: size && (WITHOUT == HOLD || next + size <= limit) -> next = next + size
		:: else -> size = 0; limit = 0; break
		fi
	}
	od;
	atomic {
		moved = next != old_tail || tail != old_tail;
		if
		:: next != old_tail && (tail == old_tail || WITHOUT == ATOMIC_TAIL) ->
			assert(next >= tail); tail = next
		:: else
		fi;
		next = 0
	}
}

inline commit() {
	atomic { commit_position[position % CELLS] = position; commit_cells[position % CELLS] = cells }
}

inline produce(length) {
	cells = length;
	do
	:: atomic { position = head; seq = head_seq };
		old_tail = tail;
		if
		:: position + cells > old_tail + CELLS ->
			reclaim();
			if
			:: atomic { !moved -> head_seq = head_seq + (WITHOUT != SKIP); seq = 0; break }
			:: else -> moved = false
			fi
		:: else ->
			atomic {
				if
				:: WITHOUT == ATOMIC_HEAD || (head == position && head_seq == seq) ->
					head = position + cells; head_seq = seq + 1;
					seq_at[position] = seq; written++; old_tail = 0;
					break
				:: else
				fi
			}
		fi
	od;
	if
	:: seq ->
		if :: WITHOUT == RELEASE -> commit() :: else fi;
		data[position % CELLS] = seq;
		if :: cells == 2 -> data[position % CELLS + 1] = seq :: else fi;
		commit()
	:: else
	fi;
	atomic { finished++; position = 0; seq = 0; old_tail = 0 }
}

#define LOCALS byte cells, position, seq, old_tail, next, size, limit; bool moved

active proctype first() provided (!interrupted)
{
	LOCALS;
	produce(2);
	produce(1)
}

/*
 * The first producer is suspended while this runs, so spin reports a deadlock
 * if an interrupt ever has to wait for the producer that it interrupted.
 */
active proctype interrupt()
{
	LOCALS;
	interrupted = true;
	produce(1);
	interrupted = false
}

active proctype second()
{
	LOCALS;
	byte count;
	do
	:: count < EACH -> produce(2); count++
	:: else -> break
	od
}

active proctype reader()
{
	byte position, seq = 1, cells, copy[2], delivered, lost;

	do
	:: atomic { committed(position) || tail > position -> cells = committed(position) };
		copy[0] = (cells -> data[position % CELLS] : 0);
		copy[1] = (cells == 2 -> data[position % CELLS + 1] : copy[0]);
		atomic {
			if
			:: tail > position && (WITHOUT != SECOND_LOOK_AT_TAIL || !cells) ->
				assert(READER != RECORDER);
				position = tail
			:: else ->
				assert(copy[0] == seq_at[position] && copy[1] == copy[0]);
				assert(copy[0] >= seq);
				lost = lost + copy[0] - seq; seq = copy[0] + 1;
				delivered++; position = position + cells
			fi;
			cells = 0; copy[0] = 0; copy[1] = 0
		};
		if
		:: READER == RECORDER -> hold = position
		:: READER == LIAR -> hold = 0
		:: READER == LIAR -> hold = position + 1
		:: READER == LIAR -> hold = NOTHING
		:: else
		fi
	:: finished == RECORDS && position == head -> break
	od;
	assert(delivered + lost + head_seq - seq == RECORDS);
	assert(READER != RECORDER || delivered == written)
}
