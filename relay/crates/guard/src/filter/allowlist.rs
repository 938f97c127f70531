//! The protocol methods that a driver may call. Methods are named one by one, so that a new
//! browser's new methods are refused until someone has looked at them.

use std::collections::HashSet;
use std::sync::LazyLock;

const ALLOWED: &[(&str, &str)] = &[
    (
        "Accessibility",
        "disable enable getAXNodeAndAncestors getChildAXNodes getFullAXTree getPartialAXTree \
         getRootAXNode queryAXTree",
    ),
    (
        "Animation",
        "disable enable getPlaybackRate setPlaybackRate",
    ),
    ("Audits", "checkFormsIssues disable enable"),
    (
        "Browser",
        "cancelDownload close getVersion getWindowBounds getWindowForTarget grantPermissions \
         resetPermissions setContentsSize setDownloadBehavior setPermission setWindowBounds",
    ),
    (
        "CSS",
        "disable enable forcePseudoState getBackgroundColors getComputedStyleForNode \
         getInlineStylesForNode getMatchedStylesForNode getMediaQueries getPlatformFontsForNode \
         getStyleSheetText startRuleUsageTracking stopRuleUsageTracking takeCoverageDelta",
    ),
    (
        "DOM",
        "describeNode disable discardSearchResults enable focus getAttributes getBoxModel \
         getContentQuads getDocument getFlattenedDocument getFrameOwner getNodeForLocation \
         getOuterHTML getSearchResults getVisibleContentQuads performSearch \
         pushNodesByBackendIdsToFrontend querySelector querySelectorAll removeAttribute removeNode \
         requestChildNodes requestNode resolveNode scrollIntoViewIfNeeded setAttributeValue \
         setNodeValue setOuterHTML",
    ),
    ("DOMSnapshot", "captureSnapshot disable enable getSnapshot"),
    (
        "Emulation",
        "clearDeviceMetricsOverride clearGeolocationOverride clearIdleOverride getScreenInfos \
         resetPageScaleFactor setAutoDarkModeOverride setCPUThrottlingRate \
         setDefaultBackgroundColorOverride setDeviceMetricsOverride setEmitTouchEventsForMouse \
         setEmulatedMedia setEmulatedVisionDeficiency setFocusEmulationEnabled \
         setGeolocationOverride setIdleOverride setLocaleOverride setPageScaleFactor \
         setSafeAreaInsetsOverride setScriptExecutionDisabled setScrollbarsHidden \
         setTimezoneOverride setTouchEmulationEnabled setUserAgentOverride",
    ),
    (
        "Fetch",
        "continueRequest continueResponse continueWithAuth disable enable failRequest \
         fulfillRequest getResponseBody",
    ),
    ("IO", "close read"),
    (
        "Input",
        "cancelDragging dispatchDragEvent dispatchKeyEvent dispatchMouseEvent dispatchTouchEvent \
         imeSetComposition insertText setInterceptDrags synthesizePinchGesture \
         synthesizeScrollGesture synthesizeTapGesture",
    ),
    ("Inspector", "disable enable"),
    (
        "Log",
        "clear disable enable startViolationsReport stopViolationsReport",
    ),
    (
        "Network",
        "clearBrowserCache clearBrowserCookies deleteCookies disable emulateNetworkConditions \
         emulateNetworkConditionsByRule enable getAllCookies getCookies getRequestPostData \
         getResponseBody overrideNetworkState setAttachDebugStack setBlockedURLs \
         setBypassServiceWorker setCacheDisabled setCookie setCookies setExtraHTTPHeaders \
         setUserAgentOverride",
    ),
    (
        "Overlay",
        "disable enable hideHighlight highlightNode highlightQuad highlightRect",
    ),
    (
        "Page",
        "addScriptToEvaluateOnNewDocument bringToFront captureScreenshot captureSnapshot close \
         createIsolatedWorld disable enable getAppManifest getFrameTree getLayoutMetrics \
         getNavigationHistory getResourceTree handleJavaScriptDialog navigate \
         navigateToHistoryEntry printToPDF reload removeScriptToEvaluateOnNewDocument \
         resetNavigationHistory screencastFrameAck setBypassCSP setDocumentContent setFontFamilies \
         setInterceptFileChooserDialog setLifecycleEventsEnabled setPrerenderingAllowed \
         startScreencast stopLoading stopScreencast",
    ),
    ("Performance", "disable enable getMetrics"),
    (
        "Runtime",
        "addBinding awaitPromise callFunctionOn disable discardConsoleEntries enable evaluate \
         getExceptionDetails getHeapUsage getProperties releaseObject releaseObjectGroup \
         removeBinding runIfWaitingForDebugger",
    ),
    ("Security", "disable enable setIgnoreCertificateErrors"),
    ("Storage", "clearCookies getCookies setCookies"),
    (
        "Target",
        "activateTarget attachToBrowserTarget attachToTarget closeTarget createTarget \
         detachFromTarget getBrowserContexts getTargetInfo getTargets setAutoAttach \
         setDiscoverTargets",
    ),
    ("WebMCP", "cancelInvocation disable enable invokeTool"),
];

static METHODS: LazyLock<HashSet<(&str, &str)>> = LazyLock::new(|| {
    let pairs = |&(domain, names): &(&'static str, &'static str)| {
        names.split_whitespace().map(move |name| (domain, name))
    };
    ALLOWED.iter().flat_map(pairs).collect()
});

/// The error is the reason.
pub fn check(method: &str) -> Result<(), &'static str> {
    let method = method.split_once('.').unwrap_or_default();
    if METHODS.contains(&method) {
        return Ok(());
    }
    Err(match method {
        ("Target", "createBrowserContext") => {
            "sign-ins work only in the browser's default context. Use that one, and run the driver \
             without its isolated or incognito option"
        }
        ("DOM", "setFileInputFiles") | ("Page", "handleFileChooser") => {
            "a driver may not hand local files to a page. Pass the file's contents instead"
        }
        ("Debugger" | "HeapProfiler" | "Memory" | "Profiler" | "Tracing", _) => {
            "debuggers, profiles, traces and memory dumps could show a secret"
        }
        _ => "it is not among the methods that a driver may call",
    })
}
