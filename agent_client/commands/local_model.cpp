#include "local_model.hpp"

#include <thread>

#include "base/text.hpp"
#include "local/download.hpp"
#include "settings/local_settings.hpp"

namespace rowtalk::commands {
namespace {

namespace fs = std::filesystem;
using terminal::Style;

constexpr std::string_view kOtherModels =
    "For a hosted model, give --model NAME and set OPENAI_API_KEY or OPENAI_BASE_URL.";

std::string in_units(int64_t bytes) {
  const auto count = static_cast<double>(bytes);
  return count < 1e9 ? fmt::format("{:.0f} MB", count / 1e6)
                     : fmt::format("{:.1f} GB", count / 1e9);
}

void run_installer(Session& session, const servers::Launch& launch) {
  servers::ChildProcess installer(launch);
  for (bool running = true; running;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    Deadline::never(&session.interrupt()).check();
    running = installer.running();
    const std::string output = installer.take_errors();
    if (!trim(output).empty()) session.terminal().note(trim(output), Style::dim);
  }
}

servers::Launch find_or_install_model_server(Session& session) {
  const std::string& self = session.line().program;
  if (auto launch = settings::find_model_server(session.variables(), self)) return *launch;
  if (const auto installer = settings::installer_launch(session.variables(), self)) {
    run_installer(session, *installer);
    if (auto launch = settings::find_model_server(session.variables(), self)) return *launch;
  }
  throw_missing_model_server();
}

/// The file to download, once the person has agreed to that.
local::HubFile agree_on_download(Session& session, const local::HubModel& model, bool by_default) {
  terminal::Terminal& terminal = session.terminal();
  const bool agreed = session.line().download;
  if (!agreed && !terminal.attended()) {
    fail(ErrorKind::invalid,
         "{}The local model {} has not been downloaded, and there is no terminal to ask on. Run "
         "this in one, or give --download. {}",
         by_default ? "No model is set. " : "", model.repository(), kOtherModels);
  }
  const auto ask = [&](const std::string& what) {
    const std::string offer = fmt::format("{}\nfrom {}/{}\nto {}", what, model.hub.shown_url(),
                                          model.repository(), model.folder.string());
    if (agreed || terminal.confirm(offer, "Download it?", session.interrupt()) == true) return;
    fail(ErrorKind::invalid,
         "Nothing was downloaded. A GGUF file that you already have works with --model "
         "local/FILE.gguf.");
  };
  if (by_default) {
    terminal.tell(fmt::format(
        "No model is set. Rowtalk can run one on this computer, with no key.\n{}", kOtherModels));
    // The person has named no hub, so none may hear of them before they agree.
    ask(fmt::format("{} ({})", model.repository(), settings::kDefaultModelSize));
    return local::find_on_hub(model, session.interrupt());
  }
  local::HubFile file = local::find_on_hub(model, session.interrupt());
  ask(fmt::format("{} ({})", printable(file.path), in_units(file.bytes)));
  return file;
}

fs::path download_with_progress(Session& session, const local::HubModel& model,
                                const local::HubFile& file) {
  const auto show = [&](int64_t bytes) {
    session.terminal().progress(fmt::format("Downloading {}", in_units(file.bytes)),
                                static_cast<int>(bytes * 100 / file.bytes));
  };
  try {
    return local::download(model, file, show, session.interrupt());
  } catch (const Error&) {
    if (!session.interrupt().requested()) throw;
    fail(ErrorKind::failed, "Cancelled. Run this again to go on with the download.");
  }
}

}  // namespace

void throw_missing_model_server() {
  fail(ErrorKind::invalid,
       "A local model needs llama-server or ollama, and neither is beside rowtalk or on PATH. "
       "Install one with \"brew install llama.cpp\" or \"conda install -c conda-forge ollama\". {}",
       kOtherModels);
}

bool lacks_model(Session& session) {
  const auto wanted = settings::find_local_model(session.line().model, session.variables());
  return wanted && wanted->by_default && !session.line().download && !wanted->file();
}

std::unique_ptr<local::ModelServer> start_local_model(Session& session) {
  const auto wanted = settings::find_local_model(session.line().model, session.variables());
  if (!wanted) return nullptr;
  session.toolbox();  // A mistyped database should not come to light after a long download.

  const auto* on_hub = std::get_if<local::HubModel>(&wanted->source);
  std::optional<fs::path> file = wanted->file();
  local::HubFile to_download;
  if (!file) to_download = agree_on_download(session, *on_hub, wanted->by_default);
  servers::Launch launch = find_or_install_model_server(session);
  if (!file) file = download_with_progress(session, *on_hub, to_download);

  return load_model_file(session, std::move(launch), *file);
}

std::unique_ptr<local::ModelServer> load_model_file(Session& session, servers::Launch launch,
                                                    const fs::path& file) {
  terminal::Terminal& terminal = session.terminal();
  const std::string label = "Loading " + printable(file.filename().string());
  if (!terminal.animated()) terminal.note(label + "…", Style::dim);
  terminal.set_activity(label);
  const std::shared_ptr<void> end_activity(nullptr, [&](void*) { terminal.set_activity(""); });
  return std::make_unique<local::ModelServer>(std::move(launch), file, session.interrupt());
}

}  // namespace rowtalk::commands
