// Every MPI call that can wait for another rank, or that starts or ends something that can.
//
//   c communicator, window or file   C address of a new one   x of one that is freed   l its name
//   q address of a request   Q of a persistent request   h a request   k number of requests
//   b send buffer    n, t count and type sent    v, w, e a count, type and offset for each member
//   a receive buffer    N, T and V, W, E likewise for what is received    z a count of its own
//   p, g peer and tag of a send    P, G of a receive    r root    o reduction    s status
//   f flag    m number ended    i which ended    _ not needed
//
// After the space: L large counts, B buffered, Y synchronous, D same members, O the root sends, H to neighbours,
// F on a file, I opens a file.

#define SIZED(name, record, role, letters, traits) \
  CALL(name, record, role, letters " " traits) CALL(name##_c, record, role, letters " L" traits)

CALL(Init, record_init, SET_UP, "")
CALL(Init_thread, record_init, SET_UP, "")
CALL(Finalize, record_end, FINALIZE, "")
CALL(Abort, record_end, ABORT, "")

#define SENDS(blocking, immediate, traits)                   \
  SIZED(blocking, record_message, SEND, "_ntpgc", traits)    \
  SIZED(immediate, record_message, SEND, "_ntpgcq", traits)  \
  SIZED(blocking##_init, record_message, SEND, "_ntpgcQ", traits)
SENDS(Send, Isend, "")
SENDS(Ssend, Issend, "Y")
SENDS(Rsend, Irsend, "")
SENDS(Bsend, Ibsend, "B")
SIZED(Recv, record_message, RECEIVE, "_NTPGcs", "")
SIZED(Irecv, record_message, RECEIVE, "_NTPGcq", "")
SIZED(Recv_init, record_message, RECEIVE, "_NTPGcQ", "")
SIZED(Sendrecv, record_message, RECEIVE, "_ntpg_NTPGcs", "")
SIZED(Isendrecv, record_message, RECEIVE, "_ntpg_NTPGcq", "")
SIZED(Sendrecv_replace, record_message, RECEIVE, "_ntpgPGcs", "")
SIZED(Isendrecv_replace, record_message, RECEIVE, "_ntpgPGcq", "")
CALL(Probe, record_message, PROBE, "PGcs")
CALL(Iprobe, record_poll, PROBE, "PGcfs")
CALL(Mprobe, record_message, RECEIVE, "PGc_s")
CALL(Improbe, record_poll, RECEIVE, "PGcf_s")

CALL(Start, record_start, 0, "q")
CALL(Startall, record_start, 0, "kq")
CALL(Wait, record_completion, WAIT_ALL, "qs")
CALL(Waitall, record_completion, WAIT_ALL, "kqs")
CALL(Waitany, record_completion, WAIT_ANY, "kqis")
CALL(Waitsome, record_completion, WAIT_ANY, "kqmis")
CALL(Test, record_completion, 0, "qfs")
CALL(Testall, record_completion, 0, "kqfs")
CALL(Testany, record_completion, 0, "kqifs")
CALL(Testsome, record_completion, 0, "kqmis")
CALL(Request_get_status, record_peek, 0, "hf")
CALL(Cancel, record_cancel, 0, "q")
CALL(Request_free, record_request_free, 0, "q")

// Persistent collectives are not modelled.
#define COLLECTIVES(blocking, immediate, letters, traits)              \
  SIZED(blocking, record_collective, COLLECTIVE, letters, traits)      \
  SIZED(immediate, record_collective, COLLECTIVE, letters "q", traits) \
  SIZED(blocking##_init, record_opaque, OPAQUE, letters "_Q", traits)
CALL(Barrier, record_collective, COLLECTIVE, "c")
CALL(Ibarrier, record_collective, COLLECTIVE, "cq")
CALL(Barrier_init, record_opaque, OPAQUE, "c_Q")
COLLECTIVES(Bcast, Ibcast, "_ntrc", "")
COLLECTIVES(Reduce, Ireduce, "__ntorc", "")
COLLECTIVES(Allreduce, Iallreduce, "__ntoc", "")
COLLECTIVES(Scan, Iscan, "__ntoc", "")
COLLECTIVES(Exscan, Iexscan, "__ntoc", "")
COLLECTIVES(Reduce_scatter_block, Ireduce_scatter_block, "__ntoc", "")
COLLECTIVES(Gather, Igather, "bnt_NTrc", "")
COLLECTIVES(Scatter, Iscatter, "bnt_NTrc", "O")
COLLECTIVES(Allgather, Iallgather, "bnt_NTc", "")
COLLECTIVES(Alltoall, Ialltoall, "bnt_NTc", "")
COLLECTIVES(Reduce_scatter, Ireduce_scatter, "__vtoc", "")
COLLECTIVES(Gatherv, Igatherv, "bnt_VETrc", "")
COLLECTIVES(Scatterv, Iscatterv, "_vetaNTrc", "O")
COLLECTIVES(Allgatherv, Iallgatherv, "bnt_VETc", "")
COLLECTIVES(Alltoallv, Ialltoallv, "bvet_VETc", "")
COLLECTIVES(Alltoallw, Ialltoallw, "bvew_VEWc", "")
COLLECTIVES(Neighbor_allgather, Ineighbor_allgather, "_nt_NTc", "H")
COLLECTIVES(Neighbor_allgatherv, Ineighbor_allgatherv, "_nt_VETc", "H")
COLLECTIVES(Neighbor_alltoall, Ineighbor_alltoall, "_nt_NTc", "H")
COLLECTIVES(Neighbor_alltoallv, Ineighbor_alltoallv, "_vet_VETc", "H")
COLLECTIVES(Neighbor_alltoallw, Ineighbor_alltoallw, "_v_w_V_Wc", "H")

SIZED(Win_create, record_creation, CREATION, "__z_cC", "D")
SIZED(Win_allocate, record_creation, CREATION, "_z_c_C", "D")
SIZED(Win_allocate_shared, record_creation, CREATION, "_z_c_C", "D")
CALL(Win_create_dynamic, record_creation, CREATION, "_cC D")
CALL(Win_fence, record_collective, COLLECTIVE, "_c")
CALL(Win_free, record_free, COLLECTIVE, "x")

#define ON_FILE(name) CALL(name, record_collective, COLLECTIVE, "c F")
#define TRANSFER(name, letters)                                  \
  SIZED(name, record_collective, COLLECTIVE, letters, "F")         \
  SIZED(name##_begin, record_collective, COLLECTIVE, letters, "F") \
  CALL(name##_end, record_opaque, SET_UP, "")
#define TRANSFERS(verb)                                                    \
  TRANSFER(File_##verb##_all, "c_z")                                       \
  TRANSFER(File_##verb##_at_all, "c__z")                                   \
  TRANSFER(File_##verb##_ordered, "c_z")                                   \
  SIZED(File_i##verb##_all, record_collective, COLLECTIVE, "c_z_q", "F") \
  SIZED(File_i##verb##_at_all, record_collective, COLLECTIVE, "c__z_q", "F")
CALL(File_open, record_creation, CREATION, "c___C DI")
CALL(File_close, record_free, COLLECTIVE, "x F")
TRANSFERS(read)
TRANSFERS(write)
ON_FILE(File_set_view) ON_FILE(File_set_size) ON_FILE(File_preallocate) ON_FILE(File_sync)
ON_FILE(File_set_atomicity) ON_FILE(File_set_info) ON_FILE(File_seek_shared)

CALL(Comm_dup, record_creation, CREATION, "cC D")
CALL(Comm_dup_with_info, record_creation, CREATION, "c_C D")
CALL(Comm_idup, record_creation, CREATION, "cCq D")
CALL(Comm_idup_with_info, record_creation, CREATION, "c_Cq D")
CALL(Comm_split, record_creation, CREATION, "c__C")
CALL(Comm_split_type, record_creation, CREATION, "c___C")
CALL(Comm_create, record_creation, CREATION, "c_C")
CALL(Cart_create, record_creation, CREATION, "c____C")
CALL(Cart_sub, record_creation, CREATION, "c_C")
CALL(Graph_create, record_creation, CREATION, "c____C")
CALL(Dist_graph_create, record_creation, CREATION, "c_______C")
CALL(Dist_graph_create_adjacent, record_creation, CREATION, "c________C")
CALL(Comm_create_group, record_creation, SET_UP, "c_gC")
CALL(Intercomm_create, record_creation, OPAQUE, "_____C")
CALL(Intercomm_merge, record_creation, SET_UP, "__C")
CALL(Comm_free, record_free, DESTROY, "x")
CALL(Comm_disconnect, record_free, OPAQUE, "x")
CALL(Comm_set_name, record_name, 0, "cl")

// These are not modelled. They are recorded so that a rank in one does not pass for a stalled one.
#define UNMODELLED(name) CALL(name, record_opaque, OPAQUE, "")
SIZED(Mrecv, record_opaque, SET_UP, "_z", "")
CALL(Buffer_detach, record_opaque, SET_UP, "")
// It cannot wait, but shows that the calls may depend on the layout.
CALL(Get_processor_name, record_opaque, SET_UP, "")
UNMODELLED(Comm_spawn) UNMODELLED(Comm_spawn_multiple) UNMODELLED(Comm_accept) UNMODELLED(Comm_connect)
UNMODELLED(Win_start) UNMODELLED(Win_complete) UNMODELLED(Win_wait)
UNMODELLED(Win_lock) UNMODELLED(Win_lock_all) UNMODELLED(Win_unlock) UNMODELLED(Win_unlock_all)
UNMODELLED(Win_flush) UNMODELLED(Win_flush_all) UNMODELLED(Win_flush_local) UNMODELLED(Win_flush_local_all)
SIZED(Imrecv, record_opaque, SET_UP, "_z__q", "")
CALL(Psend_init, record_opaque, OPAQUE, "________Q")
CALL(Precv_init, record_opaque, OPAQUE, "________Q")
