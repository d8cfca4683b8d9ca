#include <array>
#include <chrono>
#include <cstdlib>
#include <thread>

#ifdef SPILLWAY_HAS_MPI
#include <mpi.h>
#endif

#include <spillway/harness/support/error.hpp>
#include <spillway/harness/support/options.hpp>
#include <spillway/harness/sweep/experiment_file.hpp>
#include <spillway/harness/sweep/ranks.hpp>

namespace spillway {
namespace {

std::optional<std::uint64_t> first_count_in(std::initializer_list<const char*> variables) {
  for (const char* name : variables) {
    if (const char* count = std::getenv(name)) return parse_count(count);
  }
  return std::nullopt;
}

// Starting MPI takes long, so it is left alone unless a launcher says that there may be others.
struct Launch {
  bool has_others = false;
  bool may_have_others = false;  // PMIx gives a rank, but no count
};

// Every task of a Slurm step sees the step's size, so a task that has its own work does not ask.
Launch find_launch(bool may_work_alone) {
  const std::optional<std::uint64_t> size =
      may_work_alone ? first_count_in({"OMPI_COMM_WORLD_SIZE"})
                     : first_count_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
  const std::optional<std::uint64_t> rank =
      size || may_work_alone ? std::nullopt : first_count_in({"PMIX_RANK", "PMI_RANK"});
  const bool has_others = size > 1U || rank > 0U;
  return {has_others, has_others || rank};
}

#ifdef SPILLWAY_HAS_MPI

// A message is some texts, each ended by a zero byte. An empty one says to stop.
using Message = std::vector<std::string>;

void send(int rank, const Message& message) {
  std::string bytes;
  for (const std::string& text : message) (bytes += text.c_str()) += '\0';
  MPI_Send(bytes.data(), static_cast<int>(bytes.size()), MPI_CHAR, rank, 0, MPI_COMM_WORLD);
}

std::optional<Message> try_receive(int rank) {
  int has_come = 0;
  MPI_Status status{};
  MPI_Iprobe(rank, 0, MPI_COMM_WORLD, &has_come, &status);
  if (has_come == 0) return std::nullopt;
  int size = 0;
  MPI_Get_count(&status, MPI_CHAR, &size);
  std::string bytes(static_cast<std::size_t>(size), '\0');
  MPI_Recv(bytes.data(), size, MPI_CHAR, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  Message message;
  for (std::size_t at = 0; at < bytes.size(); at += message.back().size() + 1)
    message.emplace_back(&bytes[at]);
  return message;
}

// MPI's own waits spin, which would take a core from a timed run.
void rest() { std::this_thread::sleep_for(std::chrono::milliseconds(10)); }

Message receive(int rank) {
  for (;; rest()) {
    if (std::optional<Message> message = try_receive(rank)) return *message;
  }
}

class RemoteRunner final : public Runner {
 public:
  RemoteRunner(int rank, std::string host) : rank_(rank), host_(std::move(host)) {}

  void start(const RunOrder& order) override {
    Message message{order.folder, order.locks, order.is_timed ? "timed" : ""};
    message.insert(message.end(), order.arguments.begin(), order.arguments.end());
    send(rank_, message);
  }

  std::optional<RunEnding> poll() override {
    const std::optional<Message> message = try_receive(rank_);
    return message ? std::optional(RunEnding{message->at(0) == "done", message->at(1)}) : std::nullopt;
  }

  [[nodiscard]] std::string host() const override { return host_; }

 private:
  int rank_;
  std::string host_;
};

// Nothing if it is told to stop first.
std::optional<RunEnding> carry_out(const Message& order) {
  const std::unique_ptr<Runner> runner = make_local_runner();
  try {
    runner->start({order.at(0), order.at(1), order.at(2) == "timed", {order.begin() + 3, order.end()}});
    for (; !try_receive(0); rest()) {
      if (std::optional<RunEnding> ending = runner->poll()) return ending;
    }
    return std::nullopt;
  } catch (const std::exception& error) {
    return RunEnding{false, error.what()};
  }
}

}  // namespace

Ranks::Ranks(bool may_work_alone, std::uint64_t shard) {
  const Launch launch = find_launch(may_work_alone);
  if (!launch.may_have_others) return;
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  std::array<std::uint64_t, 2> most{shard, ~shard};
  MPI_Allreduce(MPI_IN_PLACE, most.data(), 2, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
  const bool have_one_shard = most[0] == ~most[1];
  if (size_ > 1 && have_one_shard) return;
  MPI_Finalize();
  rank_ = 0;
  size_ = 1;
  if (launch.has_others && !may_work_alone && have_one_shard)
    refuse("several tasks were started, but MPI sees only one; use mpirun, srun --mpi=pmix, or `shard`");
}

Ranks::~Ranks() {
  if (!are_several()) return;
  for (int rank = 1; leads() && rank < size_; ++rank) send(rank, {});
  // A rank may be sending a result that nobody waits for any more. Its farewell comes after that.
  for (int rank = 1; leads() && rank < size_; ++rank) {
    while (!receive(rank).empty()) {
    }
  }
  if (!leads()) send(0, {});
  MPI_Finalize();
}

std::vector<std::unique_ptr<Runner>> Ranks::others() const {
  const std::string build = are_several() ? build_hash() : "";
  std::vector<std::unique_ptr<Runner>> runners;
  for (int rank = 1; rank < size_; ++rank) {
    const Message greeting = receive(rank);
    if (greeting.at(1) != build)
      refuse("rank {} on {} has another build of spillway; install the same one on every host", rank,
             greeting[0]);
    runners.push_back(std::make_unique<RemoteRunner>(rank, greeting[0]));
  }
  return runners;
}

void Ranks::serve() {
  send(0, {make_local_runner()->host(), build_hash()});
  for (Message order = receive(0); !order.empty(); order = receive(0)) {
    const std::optional<RunEnding> ending = carry_out(order);
    if (!ending) return;
    send(0, {ending->succeeded ? "done" : "failed", ending->text});
  }
}

#else

}  // namespace

Ranks::Ranks(bool may_work_alone, std::uint64_t /*shard*/) {
  if (!may_work_alone && find_launch(false).has_others)
    refuse(
        "this build has no MPI, so every rank would do every run; install Open MPI and rebuild, or use "
        "`shard`");
}

Ranks::~Ranks() = default;
std::vector<std::unique_ptr<Runner>> Ranks::others() const { return {}; }
void Ranks::serve() {}

#endif

}  // namespace spillway
